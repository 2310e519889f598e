import random

import pytest
from support.guide import airing, hour, load, stay
from support.realtime import DAY, NOON, clips
from support.reel import event

ALL_OF_A_RATING = """SELECT user_id, item_id, round(rating::numeric, 4), rated_at, slots
                     FROM reel.ratings ORDER BY 1, 2"""


def upkeep(reel, at):
    reel.execute("CALL reel.upkeep(%s)", [at])


def test_a_guides_old_programmes_go_unless_they_were_watched_or_are_catalogued(reel):
    reel.upsert({"item_id": "own", "title": "Own"})
    titles = "Seen", "Unseen", "Own"
    old = [airing("one", n, n + 1, title) for n, title in enumerate(titles)]
    load(reel, *old[:2], old[2] | {"item_id": "own"}, airing("one", 2400, 2401, "Recent"))
    reel.record(stay("ann", "one", 0, 50))
    reel.update_profiles()
    ratings, left = reel.ratings(), "SELECT array_agg(title ORDER BY title) FROM reel.items"
    upkeep(reel, hour(2500))
    assert len(reel.value(left)) == 4  # they have only just been loaded

    reel.execute("UPDATE reel_core.items SET created_at = %s", [hour(0)])
    upkeep(reel, hour(2500))
    assert reel.value(left) == ["Own", "Recent", "Seen"]
    reel.execute("SELECT reel_core.queue_history('ann')")
    assert reel.ratings() == ratings != {}


def test_nothing_is_deleted_until_a_retention_is_set(reel):
    reel.record(event("ann", "a"))
    reel.value("SELECT reel.log_impressions('ann', '{a}', at => %s)", hour(0))
    reel.execute("CALL reel.upkeep()")
    assert reel.count("reel.events") == reel.count("reel.impressions") == 1
    reel.configure("operator", impression_retention="30 days")
    reel.execute("CALL reel.upkeep()")
    assert (reel.count("reel.events"), reel.count("reel.impressions")) == (1, 0)


def random_event(chance, number):
    user, at = f"u{chance.randrange(4)}", chance.randrange(24 * 20) + chance.randrange(4) / 4
    if chance.random() < 0.15:
        return stay(user, "one", at, chance.choice([3, 40, 200]))
    kinds = [{}, {"type": "purchase"}, {"type": "dislike"}, {"rating": 3.5}, {"seconds": 20}]
    kinds += [
        {"seconds": 100, "position": chance.randrange(2400)},
        {"position": chance.randrange(2400), "playback_id": f"p{number}"},
        {"seconds": 200},
        {"seconds": 1500},
        {"seconds": 900, "playback_id": f"p{number}"},
    ]
    return event(user, chance.choice(["f", "g", "c", "e1", "e2"]), hour(at), **chance.choice(kinds))


@pytest.mark.parametrize("seed", range(4))
def test_ratings_survive_trimming_replays_and_later_changes(reel, hosted, seed):
    """`hosted` gets the same, and keeps everything."""
    chance = random.Random(seed)
    events = [random_event(chance, number) for number in range(150)]
    episodes = [
        {"item_id": f"e{n}", "series_id": "s", "episode": n, "runtime_minutes": 40} for n in (1, 2)
    ]
    for database in reel, hosted:
        database.upsert({"item_id": "f", "runtime_minutes": 90}, *clips("c"), *episodes)
        load(database, *(airing("one", n, n + 6, f"T{n % 18}") for n in range(0, 24 * 21, 6)))
        database.record(*events)
    reel.configure("operator", event_retention="7 days")
    for day in 15, 19, 30:
        upkeep(reel, hour(24 * day))
        assert reel.record(*events)["stored"] == 0
        for database in reel, hosted:
            database.record(*(event(f"u{u}", "f", hour(24 * day), seconds=400) for u in range(3)))
            database.upsert({"item_id": "g", "runtime_minutes": day * 3})
        assert reel.rows(ALL_OF_A_RATING) == hosted.rows(ALL_OF_A_RATING)
        for user in "u0", "u1", "u2", "u3":
            assert reel.screen("continue_watching", user) == hosted.screen(
                "continue_watching", user
            )
    assert reel.count("reel.events") == 3
    reel.forget("u0")
    assert reel.count("reel_core.summaries WHERE user_id = 'u0'") == 0


def test_a_viewers_place_and_an_attached_table_outlast_the_retention(reel):
    reel.upsert(
        *(
            {"item_id": f"e{n}", "series_id": "s", "episode": n, "runtime_minutes": 40}
            for n in (1, 2)
        )
    )
    reel.record(
        event("ann", "e1", hour(1), seconds=2400),
        event("bob", "e1", hour(1), seconds=90, position=700),
    )
    reel.execute(f"""CREATE TABLE own AS SELECT 'cat' AS u, 'e1' AS i, '{hour(1)}' AS t;
        SELECT reel.attach('own', '{{"user_id": "u", "item_id": "i", "at": "t"}}')""")
    reel.configure("operator", event_retention="7 days")
    reel.execute("CALL reel.upkeep()")
    reel.execute("UPDATE own SET i = 'e2'")
    reel.refresh()
    assert ("cat", "s") in reel.ratings()
    reel.execute("DELETE FROM own")
    reel.execute("CALL reel.sync('own', confirm => true)")
    assert reel.count("reel.events") == 0 and ("cat", "s") not in reel.ratings()
    assert reel.screen("continue_watching", "ann")[0]["item_id"] == "e2"
    assert reel.screen("continue_watching", "bob")[0]["position"] == 700


@pytest.mark.slow
def test_thirty_days_of_refreshes_and_ticks_bring_no_runaway_bloat(reel, fast_path):
    """A fixed population with fixed tastes. VACUUM stands in for a day's autovacuum."""
    chance, sizes = random.Random(0), []
    reel.configure(
        "operator", event_retention="7 days", impression_retention="7 days", worker=False
    )
    reel.upsert(*({"item_id": f"f{n}"} for n in range(300)), *clips(*(f"c{n}" for n in range(100))))
    tastes = {
        f"u{u}": [f"f{n}" for n in chance.sample(range(300), 4)]
        + [f"c{(u + n) % 100}" for n in (0, 7)]
        for u in range(800)
    }
    for day in range(30):
        for part in range(8):
            at = NOON + day * DAY + part * 60
            reel.record(
                *(
                    event(u, chance.choice(liked), at)
                    for u, liked in tastes.items()
                    if chance.random() < 0.4
                )
            )
            reel.tick(at)
        reel.execute(
            """SELECT reel.log_impressions('u' || n, '{f1, f2}', at => to_timestamp(%s))
               FROM generate_series(1, 500) n""",
            [at],
        )
        reel.execute("CALL reel.refresh(at => to_timestamp(%s))", [at])
        reel.execute("CALL reel.upkeep(to_timestamp(%s))", [at])
        reel.execute("VACUUM")
        sizes.append(
            reel.value("""
            SELECT sum(pg_total_relation_size(oid))::float8 / 2 ^ 20 FROM pg_class
            WHERE relnamespace = 'reel_core'::regnamespace AND relkind = 'r'""")
        )
    print("MB:", [round(size, 1) for size in sizes[4::5]])
    assert sizes[29] < 1.2 * sizes[14]
    kept = "SELECT DISTINCT count(*) FROM reel_core.versions GROUP BY model"
    assert reel.value(f"SELECT array({kept})") == [2]  # the serving version and the previous one
