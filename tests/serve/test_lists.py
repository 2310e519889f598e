import pytest
from support.reel import event, ids, views

AFTERNOON, NIGHT = "2025-03-01T15:00Z", "2025-03-01T23:30Z"


@pytest.fixture
def built(reel):
    reel.upsert(
        {"item_id": "gore", "title": "Gore", "min_age": 18},
        {"item_id": "toon", "title": "Toon", "min_age": 0},
        *({"item_id": name, "min_age": 0} for name in ["next", "hit", "other", "unseen"]),
    )
    reel.record(*views({"1": "gore next", "2": "gore next", "3": "toon next", "4": "hit other"}))
    reel.record(*views({"5": "hit", "6": "hit", "7": "hit"}))
    reel.refresh()
    return reel


def test_each_row_names_its_real_source(built):
    built.record(event("u", "toon"))
    assert [(row["item_id"], row["source"], row["reason"]) for row in built.recommend("u")] == [
        ("next", "item_knn", "Because you watched Toon"),
        ("hit", "trending", "Trending now"),
        ("gore", "trending", "Trending now"),
        ("other", "trending", "Trending now"),
        ("unseen", "catalogue", "From the catalogue"),
    ]


def test_a_new_event_changes_the_very_next_list(built):
    assert ids(built.recommend("5", 1)) == ["other"]
    built.record(event("5", "gore"))
    assert ids(built.recommend("5", 1)) == ["next"]
    built.record(event("5", "next", type="dislike"))
    assert "next" not in ids(built.recommend("5"))


def test_an_unchanged_profile_is_served_from_the_top_n_table(built):
    built.execute(
        "UPDATE reel_core.top_lists SET scores = float4send(99) || scores WHERE user_id = '5'"
    )
    assert built.recommend("5")[0]["score"] == 99
    built.record(event("5", "gore", seconds=3))
    built.update_profiles()
    assert built.recommend("5")[0]["score"] == 99


def test_pages_by_exclude_continue_the_same_order(built):
    first = ids(built.recommend("3", 2))
    assert first + ids(built.recommend("3", 2, exclude=first)) == ids(built.recommend("3", 4))


def test_a_reason_names_the_heaviest_title_within_the_age_limit(built):
    built.record(*views({"u": "gore toon", "v": "gore"}))
    assert built.recommend("u")[0]["because_item_id"] == "gore"
    assert built.recommend("u", max_age=6)[0]["reason"] == "Because you watched Toon"
    assert built.recommend("v", max_age=6)[0]["reason"] == "Watched by viewers with similar taste"
    assert built.similar("gore")[0]["reason"] == "Similar to Gore"
    assert built.similar("gore", max_age=6)[0]["because_item_id"] is None


def test_a_shared_box_names_only_what_was_watched_in_this_slot(built):
    built.record(
        event("u", "gore", NIGHT), event("u", "toon", AFTERNOON), event("v", "gore", NIGHT)
    )
    assert built.recommend("u", at=AFTERNOON)[0]["because_item_id"] == "toon"
    assert built.recommend("u", at=NIGHT)[0]["because_item_id"] == "gore"
    assert built.recommend("v", at=AFTERNOON)[0]["because_item_id"] == "gore"
    built.set_household("v", shared=True)
    assert built.recommend("v", at=AFTERNOON)[0]["because_item_id"] is None
    built.set_household("u", shared=False)
    assert built.recommend("u", at=AFTERNOON)[0]["because_item_id"] == "gore"


def test_an_unknown_item_gets_the_fallbacks(built):
    assert {row["source"] for row in built.similar("unheard of")} == {"trending"}


def test_serving_only_reads(built):
    built.record(event("u", "toon"))
    built.execute("SET default_transaction_read_only = on")
    assert built.recommend("u")[0]["item_id"] == built.similar("toon")[0]["item_id"] == "next"


def test_plans_made_on_empty_tables_still_probe_once_they_fill(reel):
    def rows_read_by_a_request():
        reel.record(event("u", "i1", 1_700_000_000 + reel.count("reel.events")))
        read = "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables"
        with reel.connection.transaction():
            before = reel.value(read)
            reel.recommend("u", 1)
            return reel.value(read) - before

    reel.record(*views({"a": "i1 i2"}))
    reel.refresh()
    reel.execute("ANALYZE")
    for _ in range(8):
        rows_read_by_a_request()
    with reel.another() as writer:
        for batch in range(3):
            writer.record(
                *(event(f"{batch}-{n}", f"j{n}" if n % 2 else "i1") for n in range(10_000))
            )
        writer.refresh()
    assert 0 < rows_read_by_a_request() < 500
