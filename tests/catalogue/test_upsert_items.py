from datetime import UTC, datetime

FULL = {
    "item_id": "e1",
    "kind": "episode",
    "title": "Pilot",
    "synopsis": "It\nbegins",
    "language": "en",
    "genres": ["Drama", "Crime"],
    "actors": ["A, B"],
    "directors": ["C"],
    "producers": ["D"],
    "languages": ["en", "it"],
    "packages": ["plus"],
    "studio": "S",
    "country": "IT",
    "year": 2020,
    "runtime_minutes": 42.5,
    "series_id": "s",
    "season": 0,
    "episode": 1,
    "catalog": "vod",
    "min_age": 12,
    "attributes": {"hd": True, "poster": None},
}
BAD_ITEMS = [
    ({"title": "No id"}, "item_id is missing"),
    ({"item_id": "x", "kind": "film"}, "one of movie"),
    ({"item_id": "x", "year": 1999.5}, "whole number"),
    ({"item_id": "x", "min_age": 7.5}, "whole number"),
    ({"item_id": "x", "runtime_minutes": -5}, "a number"),
    ({"item_id": "x", "genres": [["a"]]}, "a list of text"),
    ({"item_id": "x", "packages": [None]}, "a list of text"),
    ({"item_id": "x", "title": {"en": "T"}}, "text or a number"),
    ({"item_id": "x", "attributes": [1]}, "JSON object"),
    ({"item_id": "x", "available_until": "2025-01-01"}, "no UTC offset"),
    ({"item_id": "x", "available_from": 1800000000, "available_until": 1700000000}, "after"),
    ({"item_id": "x", "minage": 18}, 'unknown field "minage"'),
    (3, "not a JSON object"),
]


def test_every_field_comes_back(reel):
    reel.upsert(FULL | {"available_from": "2025-01-01T01:00+01:00", "available_until": 1800000000})
    assert reel.item("e1") == FULL | {
        "available_from": datetime(2025, 1, 1, tzinfo=UTC),
        "available_until": datetime.fromtimestamp(1800000000, UTC),
        "catalogued": True,
        "withdrawn_at": None,
    }
    assert not reel.item("s")["catalogued"]


def test_an_update_changes_only_what_it_names(reel):
    reel.upsert(FULL)
    before = reel.item("e1")
    reel.upsert({"item_id": "e1", "title": "", "year": None, "genres": "A| B|A|", "kind": None})
    assert reel.item("e1") == before | {"year": None, "genres": ["A", "B"], "kind": "movie"}


def test_sending_the_same_again_changes_nothing(reel):
    item = FULL | {"available_from": "2025-01-01T00:00Z"}
    assert reel.upsert(item)["stored"] == 1
    assert reel.upsert(item) == {"stored": 0, "unchanged": 1, "refused": 0, "refusals": []}


def test_an_item_twice_in_a_batch_is_merged_in_order(reel):
    reel.upsert({"item_id": "x", "title": "Old", "year": 1}, {"item_id": "x", "title": "New"})
    assert (reel.item("x")["title"], reel.item("x")["year"]) == ("New", 1)


def test_bad_items_are_refused_and_the_rest_stored(reel):
    receipt = reel.upsert(*(bad for bad, _ in BAD_ITEMS), {"item_id": "good"})
    for refusal, (_, cause) in zip(receipt["refusals"], BAD_ITEMS, strict=True):
        assert cause in refusal["cause"]
    assert reel.value("SELECT array_agg(item_id) FROM reel.items") == ["good"]
    assert reel.count("reel.refusals WHERE kind = 'item'") == len(BAD_ITEMS)
