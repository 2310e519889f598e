"""The incremental state is that of a rebuild, and its cosines are the oracle's."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from support.realtime import (
    DAY,
    HOUR,
    NOON,
    clips,
    cosines,
    expected_cosines,
    living_feedback,
    rebuilt_state,
    stored_state,
    watch,
)
from support.reel import event, wait_for

NAMES = [f"i{number}" for number in range(12)]


def random_params(chance):
    def lifetime():
        one = [None, None, "5 hours", "12 hours", "30 hours"]
        return chance.choice([*one, {"clip": chance.choice(one), "movie": chance.choice(one)}])

    return {
        "kinds": chance.choice([["clip"], ["clip", "movie"]]),
        "feedback_lifetime": lifetime(),
        "item_lifetime": chance.choice([None, lifetime()]),
        "user_lifetime": chance.choice([None, lifetime()]),
        "half_life": chance.choice([None, "1 hour", "6 hours"]),
        "max_history": chance.choice([2, 4, 30]),
    }


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_events_expiries_and_erasures_equals_a_rebuild(reel, seed):
    chance = random.Random(seed)
    params, clock, events, compared = random_params(chance), NOON, [], 0
    items = {name: {"item_id": name, "kind": "clip"} for name in NAMES}
    users = [f"u{number}" for number in range(6)]
    reel.configure("realtime", **params)
    reel.upsert(*items.values())
    for step in range(30):
        clock += chance.choice([60, HOUR, 3 * HOUR])
        batch = [
            event(chance.choice(users), chance.choice(NAMES), clock - late + step * 20 + number)
            | chance.choice([{}, {}, {}, {}, {"type": "like"}, {"type": "dislike"}])
            for number in range(chance.randint(0, 12))
            for late in [chance.choice([1200, 1200, 2 * HOUR, 20 * HOUR])]
        ]
        batch = [e for e in batch if e["at"] not in {known["at"] for known in events}]
        events += batch
        reel.record(*batch, *chance.sample(events, min(2, len(events))))
        match chance.randrange(10):
            case 0:
                gone = users.pop(chance.randrange(len(users)))
                users.append(f"{gone}+")
                events = [e for e in events if e["user_id"] != gone]
                reel.forget(gone)
            case 1 | 2:
                item = items[chance.choice(NAMES)]
                item["kind"] = chance.choice(["clip", "movie"])
                item["available_from"] = chance.choice([None, clock - 2 * HOUR])
                reel.upsert(item)
            case 3:
                reel.update_profiles()
        if chance.random() < 0.7 or step == 29:
            reel.tick(clock)
            feedback = living_feedback(events, items, params, clock)
            expected = expected_cosines(feedback, params["half_life"])
            for name in chance.sample(NAMES, 3):
                wanted = {j: c for j, c in expected.get(name, {}).items() if c > 1e-30}
                found = cosines(reel, name, at="2030-01-01Z")
                assert found == pytest.approx(wanted, rel=1e-5), (step, name)
                compared += len(wanted)
    assert compared > 0
    assert stored_state(reel) == rebuilt_state(reel)


def test_concurrent_writers_and_two_tickers_count_each_event_once(reel):
    reel.upsert(*clips(*NAMES))
    reel.tick(NOON)
    events = [event(f"u{u}", i, NOON - u) for u in range(40) for i in NAMES[u % 5 :: u % 3 + 1]]

    def write(seed):
        shuffled = random.Random(seed).sample(events, len(events))
        with reel.another() as writer:
            for start in range(0, len(shuffled), 10):
                writer.record(*shuffled[start : start + 10])

    def tick(writers):
        with reel.another() as ticker:
            while not all(writer.done() for writer in writers):
                ticker.tick(NOON)

    with ThreadPoolExecutor(5) as pool:
        writers = [pool.submit(write, seed) for seed in range(3)]
        for task in [*writers, pool.submit(tick, writers), pool.submit(tick, writers)]:
            task.result()
    reel.tick(NOON)
    assert reel.count("reel_core.feedback") == len(events)
    assert stored_state(reel) == rebuilt_state(reel)


def test_an_event_that_commits_late_counts_at_the_next_tick(reel):
    watch(reel, {"ann": "a", "bob": "b"})
    with reel.another() as slow, slow.connection.transaction():
        slow.record(event("ann", "b", NOON))
        reel.record(event("zed", "a", NOON))
        reel.tick(NOON)
        assert cosines(reel, "a") == {}
    reel.tick(NOON)
    assert cosines(reel, "a") == {"b": pytest.approx(0.5)}


def test_viewers_of_one_clip_wait_neither_for_each_other_nor_for_a_tick(reel):
    watch(reel, {"ann": "hit"})
    with reel.another() as open_one, open_one.connection.transaction():
        open_one.record(event("bob", "hit", NOON))
        open_one.update_profiles()
        reel.execute("SET lock_timeout = '5s'")
        assert reel.record(event("cat", "hit", NOON))["stored"] == 1


def test_a_tick_that_is_killed_between_its_writes_loses_and_doubles_nothing(reel):
    watch(reel, {"ann": "a"})
    reel.upsert(*clips("b"))
    reel.record(event("ann", "b", NOON), event("bob", "a", NOON))
    with reel.another() as ticker, ThreadPoolExecutor(1) as pool, reel.connection.transaction():
        reel.execute("LOCK reel_core.live_items IN SHARE MODE")  # the pairs are written first
        doomed = pool.submit(ticker.tick, NOON)
        wait_for(lambda: reel.is_blocked(ticker))
        reel.value("SELECT pg_terminate_backend(%s::integer)", ticker.connection.info.backend_pid)
        with pytest.raises(psycopg.OperationalError):
            doomed.result()
    reel.tick(NOON)
    assert cosines(reel, "a") == {"b": pytest.approx(0.5**0.5)}


def test_weights_survive_years_of_a_short_half_life(reel):
    reel.configure("realtime", half_life="1 second", feedback_lifetime=None)
    watch(reel, {"ann": "a b"}, NOON - 9000 * DAY)
    watch(reel, {"bob": "c d", "cat": "a c"})
    assert cosines(reel, "c") == pytest.approx({"d": 0.5**0.5, "a": 0.5**0.5})
    assert cosines(reel, "b") == {}
    assert reel.recommend("ann", 1, "realtime")[0]["item_id"] == "c"
    reel.forget("cat")
    assert cosines(reel, "b") == {"a": 1}


def test_nothing_is_left_once_all_has_expired(reel):
    reel.configure("realtime", max_history=60)
    watch(reel, {f"u{user}": " ".join(f"i{n}" for n in range(60)) for user in range(100)})
    assert reel.count("reel_core.shortlists") > 10
    reel.tick(NOON + 30 * DAY)
    assert stored_state(reel) == [[], [], []]
    assert reel.count("reel_core.shortlists") == 0
