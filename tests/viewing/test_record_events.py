import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from support.reel import event

BAD_EVENTS = [
    (event(None, "x"), "user_id is missing"),
    (event("u", ""), "item_id is missing"),
    (event("u", "x", None), "at is missing"),
    (event("u", "x", "yesterday"), "neither a time"),
    (event("u", "x", "2025-02-29T10:00:00Z"), "neither a time"),
    (event("u", "x", "2025-01-01T24:30:00Z"), "neither a time"),
    (event("u", "x", "20250131"), "neither a time"),
    (event("u", "x", "01/02/2025"), "day or the month first"),
    (event("u", "x", "2025-01-01 10:00"), "no UTC offset"),
    (event("u", "x", "2999-01-01T00:00Z"), "in the future"),
    (event("u", "x", type="stare"), "known: play"),
    (event("u", "x", seconds=-1), "seconds"),
    (event("u", "x", seconds="NaN"), "seconds"),
    (event("u", "x", seconds="١٢"), "seconds"),
    (event("u", "x", position="1e99"), "position"),
    (event("u", "x", rating=5.5), "from 0.5 to 5"),
    (event("u", "x", type="rating"), "rating is missing"),
    (event("u", "x", type="play", rating=2), "has no rating"),
    (event("u", "x", type="live"), "needs channel_id"),
    (event("u", "x", second=20), 'unknown field "second"'),
    (event("u" * 257, "x"), "longer than 256"),
    (event("u\n", "x"), "control character"),
    (event(["u"], "x"), "must be text"),
    (event("u", "x", origin="o" * 70_000), "64 KiB"),
    ("play", "not a JSON object"),
    (None, "not a JSON object"),
]


def test_each_bad_record_is_refused_with_its_cause_and_kept(reel):
    receipt = reel.record(event("good", "y"), *(bad for bad, _ in BAD_EVENTS))
    assert (receipt["stored"], receipt["refused"]) == (1, len(BAD_EVENTS))
    kept = reel.rows("SELECT line, cause, record FROM reel.refusals ORDER BY line")
    for line, (bad, cause) in enumerate(BAD_EVENTS):
        assert cause in receipt["refusals"][line]["cause"]
        assert kept[line] == receipt["refusals"][line] | {"line": line + 2, "record": bad}
    assert reel.ratings() == {("good", "y"): 4}
    assert reel.count("reel.items") == 1


def test_other_spellings_of_an_event_are_the_same_event(reel):
    reel.configure("operator", timezone="Europe/Rome")
    reel.execute("SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Tokyo'")
    times = ["2024-02-29T12:00:00Z", "2024-02-29 13:00", "2024-02-29T17:30:00.000+0530"]
    receipt = reel.record(
        *(event(7, "x", at, seconds=60) for at in [*times, 1709208000, 1709208000000]),
        event("7", "x", "1709208000", seconds="6.0e1", type="PLAY"),
    )
    assert (receipt["stored"], receipt["unchanged"]) == (1, 5)


def test_an_id_with_other_content_is_reported(reel):
    first, other = event("u", "x", event_id="1"), event("u", "y", event_id="1")
    assert reel.record(first, other, first)["refusals"] == [
        {"line": 2, "cause": 'event_id "1" was sent before with other content'}
    ]
    assert reel.record(other, event("v", "y", event_id="1"))["stored"] == 1
    assert set(reel.ratings()) == {("u", "x"), ("v", "y")}


def test_a_small_clock_skew_passes(reel):
    soon = (datetime.now(UTC) + timedelta(minutes=2)).isoformat()
    assert reel.record(event("u", "x", soon))["stored"] == 1


def test_ids_come_back_as_sent(reel):
    names = ["007", "7", "a/b%20", "Ünï", " padded ", "'); DROP TABLE x; --", '"{a,b}\\']
    reel.record(*(event(name, name) for name in names))
    assert set(reel.ratings()) == {(name, name) for name in names}


def test_a_batch_must_be_an_array_within_the_limit(reel):
    assert reel.record() == {"stored": 0, "unchanged": 0, "refused": 0, "refusals": []}
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="JSON array"):
        reel.execute("SELECT reel.record_events('{}')")
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="at most 10000"):
        reel.record(*[{}] * 10_001)


def test_an_event_that_commits_after_a_tick_is_not_lost(reel):
    reel.upsert({"item_id": "x", "runtime_minutes": 60})
    with reel.another() as slow, slow.connection.transaction():
        slow.record(event("u", "x", seconds=1000))
        reel.record(event("u", "x", seconds=950))
        reel.update_profiles()
    reel.update_profiles()
    assert reel.ratings() == {("u", "x"): 4}


def test_a_runtime_that_commits_after_a_tick_is_not_lost(reel):
    reel.upsert({"item_id": "x"})
    with reel.another() as slow, slow.connection.transaction():
        slow.upsert({"item_id": "x", "runtime_minutes": 60})
        reel.record(event("u", "x", seconds=3600))
        reel.update_profiles()
    reel.update_profiles()
    assert reel.ratings() == {("u", "x"): 5}


def test_concurrent_writers_and_folders_neither_deadlock_nor_lose_events(reel):
    rounds = [
        [
            event(f"u{user}", f"i{turn}-{item}", seconds=150 + part)
            | ({"event_id": f"{turn}-{item}-{part}"} if item % 2 else {})
            for user in range(6)
            for item in range(10)
            for part in range(2)
        ]
        for turn in range(10)
    ]

    def write(seed):
        chance = random.Random(seed)
        with reel.another() as writer:
            stored = 0
            for events in rounds:
                writer.upsert(*({"item_id": e["item_id"]} for e in chance.sample(events, 5)))
                stored += writer.record(*chance.sample(events, len(events)))["stored"]
                writer.update_profiles()
            return stored

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(4))) == 1200
    assert reel.count("reel_core.pending") == 0
    assert list(reel.ratings().values()) == [4] * 600
