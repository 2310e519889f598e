import json
import random

import psycopg
import pytest
from support.reel import event, ids


@pytest.fixture
def load(reel, tmp_path):
    def load(kind, *records):
        (tmp_path / "file.jsonl").write_text("\n".join(map(json.dumps, records)))
        return reel.load(kind, tmp_path / "file.jsonl")

    return load


def test_undo_removes_events_ratings_refusals_and_the_items_they_made(reel, load):
    reel.record(event("u", "x", type="like"))
    mistake = load("events", event("u", "x", "2025-04-01T00:00Z", rating=1), event("v", "junk"), {})
    reel.refresh()
    assert reel.undo(mistake) == 2
    assert reel.ratings() == {("u", "x"): 5}
    assert ids(reel.recommend("new")) == ["x"]
    assert reel.count("reel.refusals") == 0
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="undone already"):
        reel.undo(mistake)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_undoing_the_state_is_that_of_the_other_sources(reel, load, seed):
    chance = random.Random(seed)
    sources = []
    for turn in range(12):
        events = [event("u", f"i{n}") for n in chance.sample(range(12), 3)]
        items = [
            {"item_id": name}
            | {field: chance.choice([1, 2, None]) for field in chance.sample(FIELDS, 2)}
            for name in chance.sample("abcd", 2)
        ]
        if turn % 4 == 3:
            reel.record(*events)
            reel.upsert(*items)
            sources.append((events, items, []))
        else:
            sources.append((events, items, [load("events", *events), load("items", *items)]))

    for source in chance.sample([source for source in sources if source[2]], 9):
        for report in source[2]:
            reel.undo(report)
        sources.remove(source)
        assert set(reel.ratings()) == {("u", e["item_id"]) for s in sources for e in s[0]}
        expected = {}
        for item in (item for source in sources for item in source[1]):
            expected[item["item_id"]] = expected.get(item["item_id"], dict.fromkeys(FIELDS)) | item
        found = reel.rows("SELECT item_id, year, season, min_age FROM reel.items WHERE catalogued")
        assert {row["item_id"]: row for row in found} == expected


FIELDS = ["year", "season", "min_age"]


def test_undoing_items_restores_the_ratings(reel, load):
    reel.record(event("u", "e", seconds=3600))
    mistake = load("items", {"item_id": "e", "series_id": "s", "runtime_minutes": 600})
    assert list(reel.ratings()) == [("u", "s")]
    reel.undo(mistake)
    assert reel.ratings() == {("u", "e"): 4}
    reel.update_profiles()
    assert reel.ratings() == {("u", "e"): 4}
    assert reel.rows("SELECT item_id, catalogued FROM reel.items") == [
        {"item_id": "e", "catalogued": False}
    ]


def test_an_unchanged_catalogue_adds_no_row_for_each_item_and_still_holds_its_values(reel, load):
    films = [{"item_id": f"f{n}", "title": "Film"} for n in range(50)]
    first, second, third = (load("items", *films) for _ in range(3))
    assert (reel.count("reel_core.item_edits"), reel.count("reel_core.item_namings")) == (50, 3)
    assert (reel.undo(first), reel.undo(third)) == (0, 0)
    assert reel.count("reel.items WHERE title = 'Film'") == 50
    assert reel.undo(second) == 50
    assert reel.count("reel.items") == 0
