import random

import psycopg
import pytest
from support.reel import event, ids, views

AT = "2025-03-01T20:00:00Z"
EARLIER, LATER = "2025-02-01T00:00:00Z", "2025-04-01T00:00:00Z"


def random_item(chance, number):
    return {
        "item_id": f"i{number}",
        "kind": chance.choice(["movie"] * 4 + ["series", "clip", "programme", "episode"]),
        "min_age": chance.choice([None, 0, 12, 18]),
        "genres": chance.sample(["Drama", "Kids", "News"], chance.randint(0, 2)),
        "packages": chance.choice([[], [], ["sport"], ["sport", "film"]]),
        "catalog": chance.choice([None, "a", "b"]),
        "available_from": chance.choice([None] * 4 + [EARLIER, AT, LATER]),
        "available_until": chance.choice([None] * 4 + [LATER]),
    }


def is_eligible(item, context, household):
    limits = [source["max_age"] for source in (context, household) if "max_age" in source]
    packages = [set(source["packages"]) for source in (context, household) if "packages" in source]
    return (
        item["kind"] != "episode"
        and (item["kind"] != "programme" or item["available_from"] or item["available_until"])
        and (item["available_from"] or AT) <= AT < (item["available_until"] or LATER)
        and all(item["min_age"] is not None and item["min_age"] <= limit for limit in limits)
        and (not item["packages"] or (packages and set(item["packages"]).intersection(*packages)))
        and item["kind"] in context.get("kinds", [item["kind"]])
        and item["catalog"] == context.get("catalog", item["catalog"])
        and (
            "genres" not in context or {g.lower() for g in item["genres"]} & set(context["genres"])
        )
        and item["item_id"] not in context.get("exclude", [])
    )


def some_of(chance, **options):
    return {key: value for key, value in options.items() if chance.random() < 0.3}


@pytest.mark.parametrize("seed", range(3))
def test_every_list_has_min_n_eligible_rows_and_only_eligible_ones(reel, seed):
    chance = random.Random(seed)
    items = [random_item(chance, number) for number in range(70)]
    reel.record(
        *(
            event(f"u{user}", f"i{item}", rating=chance.randint(1, 5))
            for user in range(20)
            for item in chance.sample([*range(55), 98, 99], 6)
        )
    )
    reel.configure("operator", list_length=5)
    reel.refresh()
    # All of this comes after the build, and must count all the same.
    items[0] |= {"available_from": None, "available_until": AT}
    assert reel.upsert(*items)["refused"] == 0
    reel.execute("SELECT reel.withdraw_item('i1')")
    ratings = reel.ratings()
    for model in "svd", "lsa", "ease":
        reel.build(model)
    reel.prefer("u1", genres=["Kids"])

    for turn in range(60):
        user, n = f"u{chance.randint(0, 22)}", chance.choice([1, 4, 10, 100])
        household = some_of(chance, max_age=12, packages=["film"])
        reel.set_household(user, **{"max_age": None, "packages": None} | household)
        context = some_of(
            chance,
            max_age=chance.choice([0, 18]),
            packages=chance.choice([[], ["sport"], ["film", "sport"]]),
            genres=["drama", "kids"],
            kinds=["movie", "clip"],
            catalog="a",
            exclude=["i2", "i3", "unknown"],
        )
        eligible = {
            item["item_id"]
            for item in items
            if is_eligible(item, context, household) and (user, item["item_id"]) not in ratings
        } - {"i1"}
        model = chance.choice(["auto", "item_knn", "svd", "lsa", "ease", "trending", "popular"])
        if turn % 2:
            rows = reel.recommend(user, n, model, AT, **context)
        else:
            rows = reel.similar("i5", n, model, AT, user_id=user, **context)
            eligible.discard("i5")
        assert set(ids(rows)) <= eligible
        assert len(set(ids(rows))) == min(n, len(eligible))
        assert [row["rank"] for row in rows] == list(range(1, min(n, len(eligible)) + 1))


def test_a_withdrawn_item_stays_out_until_it_is_restored(reel):
    reel.execute("SELECT reel.withdraw_item('a')")
    assert "not known yet" in reel.notices[0]
    reel.record(*views({"1": "a b"}))
    reel.upsert({"item_id": "a"}, {"item_id": "b"})
    reel.refresh()
    assert ids(reel.recommend("new")) == ["b"]
    reel.execute("SELECT reel.restore_item('a')")
    assert ids(reel.recommend("new")) == ["a", "b"]


def test_items_known_only_from_events_show_until_a_catalogue_is_loaded(reel):
    reel.record(*views({"1": "a b"}))
    assert ids(reel.recommend("new")) == ["a", "b"]
    reel.upsert({"item_id": "b"})
    assert ids(reel.recommend("new")) == ["b"]
    assert reel.health("uncatalogued items")["detail"].startswith("1 of 2")


def test_a_zap_hides_nothing(reel):
    reel.record(event("u", "a", seconds=20), event("u", "b", seconds=600))
    assert ids(reel.recommend("u")) == ["a"]


def test_an_episode_stands_for_its_series(reel):
    reel.upsert(
        {"item_id": "s", "kind": "series"}, {"item_id": "e", "series_id": "s"}, {"item_id": "film"}
    )
    reel.record(*views({"1": "e film"}))
    reel.refresh()
    assert ids(reel.similar("film")) == ["s"]
    assert ids(reel.similar("e")) == ["film"]
    assert reel.recommend("1") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"maxage": 3}, 'unknown context key "maxage"; known: max_age'),
        ({"user_id": "v"}, "unknown context key"),
        ({"max_age": "PG"}, "whole number"),
        ({"kinds": ["film"]}, "known: movie"),
        ({"genres": [{}]}, "list of"),
        ({"catalog": ["a"]}, "must be text"),
        ({"model": "best"}, "known: auto, ease"),
        ({"n": 1001}, "from 1 to 1000"),
        ({"at": None}, "finite time"),
        ({"user": None}, "user_id is missing"),
    ],
)
def test_a_bad_request_is_an_error_that_names_it(reel, arguments, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        reel.recommend(**{"user": "u"} | arguments)
