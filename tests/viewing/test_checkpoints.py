"""A checkpoint is only a short cut: with it, all is as if the whole history were read."""

import random

import pytest
from support.reel import event

START = 1_740_000_000
PROFILES = """SELECT user_id, item_keys, ratings, slots, rated_at, grounds, begun_at,
                  ARRAY(SELECT p::text FROM unnest(played_keys, played_at) p ORDER BY 1) AS played
              FROM unnest('{ann, bob}'::text[]) u, reel_core.current_profile(u)"""
PROGRESS = """SELECT u, key, p.*
              FROM unnest('{ann, bob}'::text[]) u, reel_core.title_progress(u,
                  ARRAY(SELECT DISTINCT title_key FROM reel_core.items), true), unnest(progress) p
              ORDER BY u, key, item_key"""
ITEMS = ["film", "e1", "e2", "e3"]


def state(reel):
    tiles = [reel.screen("continue_watching", user) for user in ("ann", "bob")]
    return reel.rows(PROFILES), reel.rows(PROGRESS), tiles


def state_from_scratch(reel):
    with reel.connection.transaction(force_rollback=True):
        reel.execute("DELETE FROM reel_core.checkpoints; SELECT reel_core.queue_all_ratings()")
        return state(reel)


def add_catalogue(reel, episodes=3):
    reel.upsert(
        {"item_id": "film", "runtime_minutes": 60},
        {"item_id": "show", "kind": "series"},
        *(
            {"item_id": f"e{n}", "series_id": "show", "episode": n, "runtime_minutes": 20}
            for n in range(1, episodes + 1)
        ),
    )


def some_events(chance, now, playbacks):
    """Mostly the next reports of the newest playback; at times of an old one, late, or no play."""
    if not playbacks or chance.random() < 0.25:
        tells = chance.choice([("seconds", "position"), ("seconds",), ("position",)])
        user = chance.choice(["ann", "ann", "bob"])
        playbacks.append({"user": user, "item": chance.choice(ITEMS), "tells": tells, "at": 0})
    number = chance.choice([len(playbacks) - 1] * 5 + [chance.randrange(len(playbacks))])
    playback = playbacks[number]
    user, item = playback["user"], playback["item"]
    if chance.random() < 0.08:
        other = chance.choice([{"type": "dislike"}, {"type": "like"}, {}, {"position": 300}])
        return [event(user, item, now, **other)]
    reports = []
    for _ in range(chance.choice([1, 1, 1, 12])):
        playback["at"] = max(0, playback["at"] + chance.choice([10, 10, 40, 300, -100]))
        at = now - chance.choice([0] * 9 + [40_000]) + chance.choice([0, len(reports) * 20])
        told = {name: playback["at"] + chance.choice([0, 7]) for name in playback["tells"]}
        reports.append(event(user, item, at, playback_id=f"p{number}", **told))
    return reports


@pytest.mark.parametrize("seed", range(3))
def test_ratings_and_places_are_those_of_the_whole_history(reel, seed):
    chance, playbacks, now, carried = random.Random(seed), [], START, 0
    add_catalogue(reel)
    reel.record(*(event("ann", "film", START - n, playback_id="old", seconds=n) for n in range(60)))
    for _ in range(120):
        now += chance.choice([10, 300, 9000])
        reel.record(*some_events(chance, now, playbacks))
        carried += reel.value(
            "SELECT cardinality(checkpoints) FROM reel_core.pending_changes('ann')"
        )
        if chance.random() < 0.04:
            reel.upsert(
                {"item_id": chance.choice(ITEMS), "runtime_minutes": chance.choice([9, 30])}
            )
        if chance.random() < 0.02:
            reel.configure("operator", timezone=chance.choice(["Asia/Tokyo", "UTC"]))
        if chance.random() < 0.7:
            reel.update_profiles()
        assert state(reel) == state_from_scratch(reel)
    assert carried > 15


@pytest.mark.one_node
def test_a_heartbeat_reads_no_more_after_a_long_history_of_a_long_series(reel):
    add_catalogue(reel, 300)

    def beat(number):
        sitting, place = divmod(number, 20)
        told = {"playback_id": sitting, "seconds": 60 * place + 60}
        return event("ann", f"e{sitting + 1}", START + 60 * number, **told)

    reel.record(*map(beat, range(5000)))
    reel.record(beat(5000))
    reel.update_profiles()
    read = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_all_tables
              WHERE relname IN ('events', 'items')"""
    with reel.connection.transaction():
        before = reel.value(read)
        reel.record(beat(5001))
        (tile,) = reel.screen("continue_watching", "ann")
        reel.update_profiles()
        assert reel.screen("continue_watching", "ann") == [tile]
        assert (tile["item_id"], tile["position"]) == ("e251", 120)
        assert reel.value(read) - before < 400  # one pass over the items names the batch's


def test_trimming_and_withdrawn_consent_leave_no_checkpoint_behind(reel):
    add_catalogue(reel)
    for user in "ann", "bob":
        reel.record(event(user, "e1", START, playback_id="p", seconds=400))
    reel.update_profiles()
    reel.execute("SELECT reel.set_consent('bob', false)")
    reel.update_profiles()
    assert reel.value("SELECT array_agg(user_id) FROM reel_core.checkpoints") == ["ann"]
    reel.configure("operator", event_retention="7 days")
    reel.execute("CALL reel.upkeep()")
    assert reel.count("reel_core.checkpoints") == 0
