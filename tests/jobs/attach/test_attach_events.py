import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.types.json import Jsonb
from support.reel import event, wait_for

COLUMNS = {"user_id": "Customer", "item_id": 'fi"lm', "rating": "stars", "at": "rated"}
TABLE = '"Old; ratings"'


def attach(reel, columns=COLUMNS, options=""):
    query = f"SELECT * FROM reel.attach(%s, %s{options})"
    return reel.rows(query, TABLE, Jsonb(columns))[0]


def create(reel, rows, time_type="timestamptz"):
    reel.execute(
        f'CREATE TABLE {TABLE} ("Customer" int, "fi""lm" text, stars real, rated {time_type})'
    )
    with reel.connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {TABLE} VALUES (%s, %s, %s, %s)", rows)


def test_each_refresh_follows_inserts_updates_and_deletes(reel):
    create(reel, [(1, "a", 5, None), (1, "b", 4, None), (2, "a", 3, None), (None, "a", 3, None)])
    assert attach(reel)["refusals"] == [{"line": 4, "cause": "user_id is missing"}]
    assert reel.ratings() == {("1", "a"): 5, ("1", "b"): 4, ("2", "a"): 3}
    reel.execute(f"""
        UPDATE {TABLE} SET stars = 1 WHERE stars = 5; DELETE FROM {TABLE} WHERE stars = 4;
        INSERT INTO {TABLE} VALUES (3, 'c', 2, now())""")
    for _ in range(2):
        reel.refresh()
        assert reel.ratings() == {("1", "a"): 1, ("2", "a"): 3, ("3", "c"): 2}
        assert reel.count("reel.refusals") == 1
    assert reel.rows("SELECT stored, unchanged FROM reel.loads") == [{"stored": 0, "unchanged": 3}]


def test_an_update_under_the_same_event_id_is_followed(reel):
    create(reel, [(1, "a", 5, 7)], "int")
    attach(
        reel, {"user_id": "Customer", "item_id": 'fi"lm', "rating": "stars", "event_id": "rated"}
    )
    reel.execute(f"UPDATE {TABLE} SET stars = 2")
    reel.refresh()
    assert reel.ratings() == {("1", "a"): 2}


def test_an_interval_is_seconds(reel):
    create(reel, [(1, "a", None, "20 minutes")], "interval")
    attach(reel, {"user_id": "Customer", "item_id": 'fi"lm', "seconds": "rated"})
    assert reel.value("SELECT seconds FROM reel.events") == 1200


def test_detach_keeps_what_was_also_sent(reel):
    create(reel, [(1, "a", 5, "2025-03-01T20:00Z"), (1, "b", 5, None)])
    attach(reel)
    reel.record(event("1", "a", rating=5))
    assert reel.value("SELECT reel.detach(%s)", TABLE) == 1
    reel.refresh()
    assert reel.ratings() == {("1", "a"): 5}


def test_another_scale_and_local_times_need_their_options(reel):
    create(reel, [(1, "a", 8, "2025-01-01 09:00")], "timestamp")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="no UTC offset"):
        attach(reel)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="another scale"):
        attach(reel, options=", timezone => 'Asia/Tokyo'")
    attach(reel, options=", timezone => 'Asia/Tokyo', rating_max => 10")
    assert reel.count("reel.ratings WHERE rating = 4 AND rated_at = '2025-01-01T00:00Z'") == 1


def test_a_wrong_column_is_named_with_the_right_ones(reel):
    create(reel, [])
    with pytest.raises(
        psycopg.errors.InvalidParameterValue, match=r'no column "customer".*Customer'
    ):
        attach(reel, COLUMNS | {"user_id": "customer"})
    assert reel.count("reel.loads") == 0


def test_a_vanished_table_shows_in_health_and_loses_nothing(reel):
    create(reel, [(1, "a", 5, None)])
    attach(reel)
    reel.execute(f"DROP TABLE {TABLE}")
    assert reel.health(f"attached public.{TABLE}")["status"] == "error"
    reel.refresh()
    assert "is gone" in reel.notices[0] and reel.version("popular")
    assert reel.ratings() == {("1", "a"): 5}
    create(reel, [(1, "a", 2, None)])
    reel.refresh()
    assert reel.ratings() == {("1", "a"): 2}


def test_attached_by_a_non_superuser_gives_the_lists_of_a_loaded_file(reel, hosted, tmp_path):
    chance = random.Random(1)
    two_slots = ["2025-01-01T20:00Z"] * 3 + ["2025-01-02T08:00Z"]
    rows = [
        (user, f"i{item}", chance.randint(1, 5), chance.choice(two_slots))
        for user in range(40)
        for item in chance.sample(range(50), chance.randint(1, 35))
    ]
    path = tmp_path / "ratings.csv"
    path.write_text(
        "user_id,item_id,rating,at\n" + "".join(f"{u},{i},{r},{t}\n" for u, i, r, t in rows)
    )
    reel.record(
        *(event("zapper", f"i{item}", two_slots[0], seconds=1) for item in range(25, 50))
    )  # other keys
    reel.load("events", path)
    create(hosted, rows)
    attach(hosted)
    for database in reel, hosted:
        database.configure("item_knn", k=5, max_history=8)
        database.refresh()
    for user in map(str, range(40)):
        assert hosted.recommend(user, 20) == reel.recommend(user, 20)


def test_following_deletes_stops_nobody_elses_writes_and_commits_as_it_goes(reel):
    create(reel, [(n, "a", 5, None) for n in range(2500)])
    attach(reel)
    reel.execute(f'UPDATE {TABLE} SET stars = 2; DELETE FROM {TABLE} WHERE "Customer" = 0')
    reel.execute("SET lock_timeout = '1s'")
    with reel.another() as slow, reel.another() as builder, ThreadPoolExecutor(1) as pool:
        with slow.connection.transaction():
            slow.record(event("999", "a"))  # the last user in order of id
            refresh = pool.submit(builder.refresh, "popular")
            wait_for(lambda: reel.count("reel.events WHERE rating = 2") >= 1900 or refresh.done())
            for user in "1", "998", "newcomer":
                assert reel.record(event(user, "b"))["stored"] == 1
            assert not refresh.done()
        refresh.result()
    assert reel.count("reel.events WHERE rating = 2") == reel.count("reel.events") - 4 == 2499
