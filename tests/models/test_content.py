from collections import defaultdict

import psycopg
import pytest
from support import oracle
from support.reel import event, ids, views
from support.samples import assert_close, profile, random_catalogue, random_ratings, record


def terms(reel):
    found = defaultdict(dict)
    for item, field, term, count in reel.execute("SELECT * FROM reel.item_terms"):
        found[item][field, term] = count
    return found


def words(reel, field="synopsis", **item):
    reel.upsert({"item_id": "x"} | item)
    return {term for its_field, term in terms(reel)["x"] if its_field == field}


def test_the_papers_example(reel):
    reel.upsert(
        {
            "item_id": "x",
            "title": "the title",
            "genres": "Comedy",
            "actors": "FirstName1 LastName1",
            "synopsis": "The movie’s plot, and other plots",
            "runtime_minutes": 95,
        }
    )
    assert terms(reel)["x"] == {
        ("title", "titl"): 1,
        ("genre", "comedy"): 1,
        ("actor", "firstname1 lastname1"): 1,
        ("synopsis", "movi"): 1,
        ("synopsis", "plot"): 2,
        ("runtime", "70"): 1,
    }


def test_text_is_stemmed_in_the_items_language_or_the_operators(reel):
    for language in "it", "ita", "it-CH", "Italian":
        assert words(reel, synopsis="I gatti della nonna", language=language) == {"gatt", "nonn"}
    assert "gatti" in words(reel, language="tlh")
    assert "della" in words(reel, language=None)
    reel.configure("operator", language="it")
    assert words(reel) == {"gatt", "nonn"}


def test_scripts_without_spaces_give_pairs_of_characters(reel):
    assert words(reel, "title", title="左轮手枪 2：战 heroes") == {
        "左轮",
        "轮手",
        "手枪",
        "战",
        "2",
        "hero",
    }


@pytest.fixture
def built(reel):
    reel.upsert(*random_catalogue(1))
    record(reel, random_ratings(1))
    reel.configure("operator", list_length=3)
    reel.configure("lsa", factors=9, actor_weight=1.7, shrink=0.5)
    return reel


def test_lsa_equals_the_dense_oracle(built, engine):
    built.build("lsa")
    expected = oracle.Lsa(terms(built), built.configure("lsa"))
    for user in (f"u{n}" for n in range(20)):
        best = expected.recommend(profile(random_ratings(1), user))
        assert_close(built.recommend(user, 3, "lsa"), best[:3], "lsa")
        assert_close(built.recommend(user, 100, "lsa"), best, "lsa")
    for item in expected.items:
        assert_close(built.similar(item, 100, "lsa"), expected.similar(item), "lsa")


def test_a_new_item_is_added_later_at_once(built):
    built.build("lsa")
    expected = oracle.Lsa(terms(built), built.configure("lsa"))
    built.upsert(random_catalogue(1)[0] | {"item_id": "remake", "directors": "Unheard Of"})
    expected.project_item("remake", terms(built)["remake"])
    for item in "remake", "i0":
        assert_close(built.similar(item, 100, "lsa"), expected.similar(item), "lsa")
    best = expected.recommend(profile(random_ratings(1), "u1"))
    assert_close(built.recommend("u1", 100, "lsa"), best, "lsa")


def test_stated_preferences_count_like_an_item(built):
    built.build("lsa")
    expected = oracle.Lsa(terms(built), built.configure("lsa"))
    stated = [("actor", "actor 3"), ("genre", "kids")]
    for user in "u1", "newcomer":
        built.prefer(user, actors=["ACTOR 3", "Nobody"], genres="Kids")
        best = expected.recommend(profile(random_ratings(1), user), stated)
        assert_close(built.recommend(user, 3, "lsa"), best[:3], "lsa")


@pytest.mark.parametrize("size", [40, 600], ids=["scanned", "by candidates"])
def test_auto_offers_a_new_item_before_anyone_has_watched_it(reel, size):
    catalogue = random_catalogue(2, size)
    reel.upsert(*catalogue)
    reel.record(*views({"fan": "i0", "2": "i0 i1", "3": "i0 i1 i2"}))
    reel.configure("lsa", factors=30)
    reel.build()
    reel.upsert(catalogue[0] | {"item_id": "sequel"})
    assert [(row["item_id"], row["source"]) for row in reel.similar("sequel", 1)] == [("i0", "lsa")]
    assert ids(reel.recommend("fan", 1, "lsa")) == ["sequel"]
    (row,) = (row for row in reel.recommend("fan", 3) if row["item_id"] == "sequel")
    assert (row["source"], row["because_item_id"]) == ("lsa", "i0")

    reel.upsert(catalogue[5] | {"item_id": "sequel"})
    assert ids(reel.similar("sequel", 1)) == ["i5"]


def test_a_batch_of_releases_does_not_flood_the_list(built):
    built.configure("operator", list_length=50)
    built.build()
    liked = max(profile(random_ratings(1), "u1").items(), key=lambda pair: pair[1])[0]
    twin = random_catalogue(1)[int(liked[1:])]
    built.upsert(*(twin | {"item_id": f"new{n}"} for n in range(20)))
    assert 1 <= sum(item.startswith("new") for item in ids(built.recommend("u1", 10))) <= 2


def test_a_new_release_keeps_its_chance_after_the_next_build(reel):
    catalogue = random_catalogue(2)
    yesterday = reel.value("SELECT extract(epoch FROM now())::bigint - 86400")
    reel.upsert(*catalogue, catalogue[0] | {"item_id": "sequel", "available_from": yesterday})
    reel.record(*views({"fan": "i0", "2": "i0 i1", "3": "i0 i1 i2"}))
    reel.record(*(event("one", "sequel", playback_id="p", seconds=60 * n) for n in range(20)))
    reel.build()
    assert "sequel" in ids(reel.recommend("fan", 3, at="now"))
    reel.record(*views({f"viewer{n}": "sequel" for n in range(9)}))
    reel.build()
    assert reel.count(f"reel_core.new_item_neighbours WHERE version = {reel.version('lsa')}") == 0


@pytest.mark.parametrize(
    ("field", "name"), [("genres", "Комедия"), ("directors", "Émile Zola"), ("genres", "CRIME")]
)
def test_preferences_match_in_any_script_and_case(reel, field, name):
    reel.upsert({"item_id": "a"}, {"item_id": "b", field: [name]})
    for spelling in name, name.lower(), name.upper():
        reel.prefer("ann", **{field: [spelling]})
        assert [(row["item_id"], row["source"]) for row in reel.recommend("ann", 1)] == [
            ("b", "preferences")
        ]


def test_items_that_arrive_during_a_build_or_before_a_rollback_are_added_later(built):
    built.build("lsa")
    built.refresh("lsa")
    run_id = built.value("SELECT reel_core.take_job()")
    built.execute("CALL reel_core.take_steps(%s::integer)", [run_id])  # up to the factorisation
    built.upsert(random_catalogue(1)[0] | {"item_id": "during"})
    built.work()
    built.upsert(random_catalogue(1)[1] | {"item_id": "after"})
    assert ids(built.similar("during", 1, "lsa")) == ["i0"]
    built.execute("SELECT reel.rollback('lsa')")
    assert ids(built.similar("after", 1, "lsa")) == ["i1"]


def test_past_the_limit_new_items_wait_for_the_next_build_and_health_counts_them(built):
    built.build("lsa")
    built.execute(
        """INSERT INTO reel_core.item_vectors
           SELECT %s, -n, 0, true, '{}' FROM generate_series(1, 4999) n""",
        [built.version("lsa")],
    )
    built.upsert(*(random_catalogue(1)[0] | {"item_id": name} for name in "abc"))
    assert built.health("content")["detail"].startswith("2 new")
    built.build("lsa")
    assert built.health("content")["status"] == "ok"


def test_under_auto_preferences_shift_the_list_and_need_no_worker(built):
    built.refresh()
    before = built.recommend("u1")
    cast = set(
        built.value("SELECT array_agg(item_id) FROM reel.items WHERE 'Actor 3' = ANY (actors)")
    )
    for user in "u1", "newcomer":
        built.prefer(user, actors=["actor 3"])
        first = built.recommend(user)[0]
        assert first["item_id"] in cast
        assert (first["source"], first["reason"]) == ("preferences", "Matches your preferences")
    assert built.prefer("u1", actors=None) == {"actors": [], "directors": [], "genres": []}
    assert built.recommend("u1") == before
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="known: actors"):
        built.prefer("u1", moods=["sad"])


def test_analysts_see_the_preferences_in_the_viewing(reel):
    reel.upsert({"item_id": "a", "genres": "Crime|Kids"}, {"item_id": "b", "genres": "Crime"})
    reel.record(event("u", "a", rating=1), event("u", "b", rating=5))
    query = "SELECT value, titles, affinity FROM reel.inferred_preferences ORDER BY value"
    assert reel.execute(query).fetchall() == [("Crime", 2, 1), ("Kids", 1, -1.5)]


def test_editing_a_title_outdates_only_the_stored_lists_of_its_viewers(reel):
    reel.upsert(
        *(
            {"item_id": f"{g}{n}", "genres": [g], "actors": [f"{g}{n % 2}"]}
            for g in "ab"
            for n in range(5)
        )
    )
    reel.record(event("ann", "a0"), event("bob", "b0"))
    reel.build("lsa")
    reel.execute("UPDATE reel_core.top_lists SET scores = float4send(7) || scores")
    reel.upsert({"item_id": "a0", "actors": ["a1"]}, {"item_id": "b1", "actors": ["b0"]})
    assert reel.recommend("bob", 1, "lsa")[0]["score"] == 7
    assert [row["score"] < 1 for row in reel.recommend("ann", 3, "lsa")] == [True] * 3


def test_an_edit_does_not_make_an_old_title_new(built):
    built.refresh()
    before = [built.recommend(f"u{n}", 3) for n in range(10)]
    for studio in "Zed", "Yew":
        built.upsert({"item_id": before[0][-1]["item_id"], "studio": studio})
        assert [built.recommend(f"u{n}", 3) for n in range(10)] == before
