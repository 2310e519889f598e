"""Where hardly any title may pass, an index finds them, and the lists stay the same."""

import random

import pytest
from support.reel import event, ids

GONE = "2020-01-01T00:00Z"
READ = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_all_tables
          WHERE relname IN ('items', 'charts')"""


def film(number, chance):
    def rarely(rare, usual):
        return rare if chance.random() < 0.01 else usual

    return {
        "item_id": f"f{number:04}",
        "genres": rarely(["Rare", "Drama"], [chance.choice(["Drama", "Comedy"])]),
        "kind": rarely("series", "movie"),
        "catalog": rarely("archive", None),
        "min_age": rarely(6, chance.choice([12, None])),
        "packages": rarely(chance.choice([None, ["kids", "max"]]), ["max"]),
    } | rarely({"genres": ["Gone"], "available_until": GONE}, {})


@pytest.fixture
def films(reel):
    chance = random.Random(0)
    catalogue = [film(number, chance) for number in range(4000)]
    reel.upsert(*catalogue)
    reel.record(*(event(f"u{n % 500}", f"f{chance.randrange(3000):04}") for n in range(5000)))
    reel.refresh("item_knn")
    return catalogue


def passes(item, packages=(), max_age=None, genres=None, kinds=None, catalog=None):
    return (
        "available_until" not in item
        and (item["packages"] is None or set(item["packages"]) & set(packages))
        and (max_age is None or (item["min_age"] or 99) <= max_age)
        and (genres is None or set(genres) & set(item["genres"]))
        and (kinds is None or item["kind"] in kinds)
        and catalog in (None, item["catalog"])
    )


def test_a_narrow_list_is_the_chart_and_then_the_catalogue_of_what_passes(reel, films):
    viewers = "SELECT item_id, count(*) FROM reel.ratings GROUP BY 1"
    audience = dict(reel.execute(viewers).fetchall())
    films.sort(key=lambda item: (-audience.get(item["item_id"], 0), item["item_id"]))
    narrowings = [{"genres": ["Rare", "Gone"]}, {"kinds": ["series"]}, {"catalog": "archive"}]
    narrowings += [{"max_age": 6}, {"genres": ["Comedy"], "max_age": 12}, {"packages": ["kids"]}]
    for context in [{}, *({"packages": ["max"]} | narrowing for narrowing in narrowings)]:
        wanted = [item["item_id"] for item in films if passes(item, **context)]
        assert wanted
        for n in 5, 60:
            assert ids(reel.recommend("new", n, "popular", **context)) == wanted[:n], context


@pytest.mark.one_node
@pytest.mark.parametrize("model", ["auto", "item_knn"])
def test_a_filter_or_a_pin_that_finds_nothing_reads_few_titles(reel, films, model):
    reel.set_household("u1", packages=["max"])
    reel.rule("pin", genre="Gone")
    for context in {}, {"genres": ["None"]}, {"max_age": 3}, {"kinds": ["clip"]}:
        with reel.connection.transaction():
            before = reel.value(READ)
            assert len(reel.recommend("u1", 5, model, **context)) == (0 if context else 5)
            assert reel.value(READ) - before < 1000, context
