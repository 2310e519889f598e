"""Simulated data with a planted answer: tuning must find it. That proves no accuracy."""

import json

import pytest
from support.reel import event, ids, pgreel, views
from support.samples import random_ratings, record, tribes


def choice(reel):
    return reel.rows("SELECT * FROM reel.auto")[0]


def tunings(reel):
    return sum(notice.startswith("hold out") for notice in reel.notices)


def test_the_first_refresh_finds_personal_taste_and_later_ones_do_not_tune(reel):
    tribes(reel, 1)
    reel.refresh()
    assert "others watched next" in choice(reel)["why"] or "similar taste" in choice(reel)["why"]
    assert "the viewing after 2025-02" in choice(reel)["why"]
    assert all(item.startswith("t3-") for item in ids(reel.recommend("u3")))
    reel.refresh()
    assert tunings(reel) == 1
    assert reel.count("reel_core.study_profiles") == reel.count("reel_core.trial_scores") == 0
    assert reel.count("reel.split_results WHERE for_tuning") > 10


def test_it_finds_a_fad_with_no_extension_and_no_worker(hosted):
    tribes(hosted, 2, fad=True)
    hosted.refresh()
    assert "many began in the last" in choice(hosted)["why"]
    assert ids(hosted.recommend("newcomer", 1)) == ["week3-0"]


def test_the_worker_widens_the_search(reel):
    tribes(reel, 3)
    reel.refresh()
    assert "ease" not in choice(reel)["why"]
    assert "tuning" in reel.health("worker")["detail"]
    reel.work()
    assert "ease has" in choice(reel)["why"]
    assert reel.count("reel_core.jobs") == 0


def test_tune_tries_the_field_weights_and_never_overrides_what_is_configured(reel):
    tribes(reel, 4)
    reel.upsert(*({"item_id": f"t{t}-{n}", "genres": f"g{t}"} for t in range(8) for n in range(40)))
    reel.configure("item_knn", k=7, beta=0.5)
    reel.configure("auto", weights={"item_knn": 1, "popular": 0.01})
    result = json.loads(pgreel("tune", "--json", "--db", reel.url).stdout)
    assert result["why"].startswith("the configured auto.weights, item_knn.beta, item_knn.k come")
    assert result["weights"] == {"item_knn": 1, "popular": 0.01}
    tried = "reel.split_results WHERE model = 'item_knn'"
    assert reel.count(tried) > 1
    assert reel.count(f'{tried} AND NOT params @> \'{{"item_knn": {{"k": 7, "beta": 0.5}}}}\'') == 0
    assert reel.value("SELECT params -> 'k' FROM reel.models WHERE model = 'item_knn'") == 7
    assert reel.count("reel.split_results WHERE label LIKE 'lsa%%genre_weight%%'") >= 1


def test_a_recipe_clearly_worse_than_the_serving_one_is_not_published(reel):
    tribes(reel, 5)
    reel.configure("operator", worker=False)
    reel.refresh()
    before = choice(reel)
    # A search that can no longer reach what is serving.
    reel.execute("""UPDATE reel_core.models SET variants = ARRAY['{"threshold": 99}'::jsonb]
                    WHERE model = 'item_knn'""")
    reel.execute("UPDATE reel_core.models SET variants = '{}' WHERE model = 'follows'")
    reel.execute("CALL reel.tune()")
    assert choice(reel) | {"rejected": None} == before
    assert reel.health("tuning")["status"] == "warning"
    assert "clearly below" in reel.health("tuning")["detail"]
    assert reel.count("reel_core.jobs") == 0


def test_a_search_on_too_little_data_keeps_the_tuned_recipe(reel):
    tribes(reel, 5)
    reel.refresh()
    before = choice(reel)
    reel.execute("CALL reel.tune('2024-01-01Z', force => true)")
    assert choice(reel) == before | {
        "rejected": "not tuned again: only 0 users have held-out viewing"
    }


def test_turning_the_worker_off_replaces_a_recipe_that_needs_it(reel):
    tribes(reel, 5)
    reel.execute("""UPDATE reel_core.models SET variants = ARRAY['{"threshold": 99}'::jsonb]
                    WHERE model = 'item_knn'""")
    reel.build()
    assert choice(reel)["weights"]["ease"] > 0
    reel.configure("operator", worker=False)
    reel.refresh()
    assert not {"ease", "svd"} & set(choice(reel)["weights"])
    assert reel.count("reel_core.jobs") == 0


def test_a_tuning_and_its_job_are_rolled_back_as_one(reel):
    tribes(reel, 3)
    reel.configure("operator", worker=False)
    reel.refresh()
    before = reel.version("auto"), choice(reel), reel.recommend("u1")
    reel.configure("operator", worker=True)
    reel.build()
    reel.execute("SELECT reel.rollback()")
    assert (reel.version("auto"), choice(reel), reel.recommend("u1")) == before


def test_too_little_data_keeps_the_defaults_and_says_so(reel):
    record(reel, random_ratings(1))
    reel.refresh()
    assert choice(reel)["weights"] == {"item_knn": 1}
    assert "needs 100 users" in choice(reel)["why"]
    assert reel.recommend("u1") == reel.recommend("u1", model="item_knn")


def test_a_blend_adds_each_models_scores_over_its_best(reel):
    reel.record(
        *views({"1": "a b", "2": "a b", "3": "a c", "4": "c", "5": "c", "6": "c", "u": "a"})
    )
    reel.configure("item_knn", beta=0, gamma=0, shrink=0)
    reel.configure("auto", weights={"item_knn": 1, "popular": 1.2})
    reel.refresh()
    assert [(row["item_id"], row["source"], row["score"]) for row in reel.recommend("u")] == [
        ("c", "popular", pytest.approx(1 / 2 + 1.2)),
        ("b", "item_knn", pytest.approx(1 + 1.2 * 2 / 4)),
    ]


def test_a_newcomer_gets_what_is_trending_unless_that_rests_on_next_to_nothing(reel):
    reel.record(
        *views({str(n): "classic" for n in range(9)}, "2024-01-01T20:00Z"), event("1", "new")
    )
    reel.refresh()
    assert [(row["item_id"], row["source"]) for row in reel.recommend("x", 1)] == [
        ("classic", "popular")
    ]
    reel.record(*views({"2": "new", "3": "new"}))
    reel.refresh()
    assert [(row["item_id"], row["source"]) for row in reel.recommend("x", 1)] == [
        ("new", "trending")
    ]


@pytest.mark.parametrize("cartoons", [2, 6])
def test_one_box_gets_cartoons_in_the_afternoon_and_thrillers_at_night(reel, cartoons):
    for genre in "cartoon", "thriller":
        reel.record(
            *(event(f"{genre}{u}", f"{genre}{(u + n) % 14}") for u in range(28) for n in range(9))
        )
    afternoon, night = "2025-02-01T15:00+09:00", "2025-02-01T23:30+09:00"
    reel.record(*(event("box", f"cartoon{n}", afternoon) for n in range(cartoons)))
    reel.record(*(event("box", f"thriller{n}", night) for n in range(6)))
    reel.configure("operator", timezone="Asia/Tokyo")
    reel.refresh()
    for at, genre in ("2025-03-01T03:00Z", "cartoon"), ("2025-03-01T15:00Z", "thriller"):
        rows = reel.recommend("box", at=at)
        assert all(row["item_id"].startswith(genre) for row in rows)
        assert all(row["because_item_id"].startswith(genre) for row in rows)
    in_unused_slot = reel.recommend("box", at="2025-03-01T00:00Z")
    reel.configure("auto", slot_weight=0)
    reel.refresh()
    assert ids(in_unused_slot) == ids(reel.recommend("box", at="2025-03-01T03:00Z"))
