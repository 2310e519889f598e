import json
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from support.realtime import NOON, cosines, watch
from support.reel import event, ids, pgreel, wait_for

USER = "J. (Doe)+é"


def tables_that_hold(reel, text):
    tables = reel.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'reel_core'")
    return {
        name
        for (name,) in tables.fetchall()
        if reel.value(
            f"SELECT count(*) FROM reel_core.{name} t WHERE strpos(t::text, %s) > 0", text
        )
    }


def test_erasure_reaches_every_table_and_a_replay_brings_nothing_back(reel, tmp_path):
    watch(reel, {USER: "a b", "bob": "a c"})
    feed = tmp_path / "feed.csv"
    feed.write_text(f"user_id,item_id,at\n{USER},c,{NOON}\n{USER},c,soon\n{USER},c,\nbob,c,soon\n")
    reel.load("events", feed)
    reel.record(event(USER, "c", NOON), {"usr": USER})
    reel.set_household(USER, max_age=12)
    reel.prefer(USER, genres=["Crime"])
    reel.refresh(at="2025-03-01T13:00Z")
    reel.record(event(USER, "a", NOON + 5))
    assert len(tables_that_hold(reel, USER)) >= 9

    assert "5 events" in pgreel("forget", USER, "--db", reel.url).stdout
    assert tables_that_hold(reel, USER) == set()
    assert cosines(reel, "a") == {"c": 1}
    assert reel.count("reel.refusals") == 1  # bob's

    assert reel.load("events", feed).stored == 0
    assert reel.record(event(USER, "a", NOON))["refusals"][0]["cause"].startswith("the user has")
    assert tables_that_hold(reel, USER) == set()


def test_an_erased_user_can_start_again(reel):
    reel.record(event(USER, "a"))
    reel.forget(USER)
    assert reel.record(event(USER, "b", time.time() + 1))["stored"] == 1
    assert reel.ratings() == {(USER, "b"): 4}


def test_a_user_erased_during_a_refresh_is_in_none_of_its_lists(reel):
    reel.record(event(USER, "a"), event("bob", "a"), event("bob", "b"))
    run = reel.value(
        "SELECT reel_core.start_run(('refresh', '{item_knn}', now(), '{}'), false, NULL)"
    )
    writes_lists = """SELECT routine = 'fill_lists' OR resume_after = '' AND routine ~ 'fill_lists$'
                      FROM reel_core.next_step(%s)"""  # on shards, the model goes out first
    while not reel.value(writes_lists, run):
        reel.value("SELECT reel_core.take_step(%s)", run)
    with reel.another() as builder, builder.connection.transaction():
        builder.value("SELECT reel_core.take_step(%s)", run)
        reel.forget(USER)
    assert tables_that_hold(reel, USER) == {"top_lists"}
    reel.execute("CALL reel_core.take_steps(%s::integer)", [run])
    assert tables_that_hold(reel, USER) == set()


def test_lines_that_cannot_be_read_go_too_and_do_not_return(reel, tmp_path):
    user = "CORP\\josé"
    (tmp_path / "a.jsonl").write_text(json.dumps(event(user, "a"))[:-5] + '\n{"user_id": "bob"\n')
    (tmp_path / "b.csv").write_text(f"user_id,item_id\nbob,a\n{user},a,one,more\n")
    reel.record({"userId": "bob", "item_id": user})
    for _ in range(2):
        for name in "a.jsonl", "b.csv":
            reel.load("events", tmp_path / name)
        if not reel.count("reel_core.forgotten_users"):
            reel.forget(user)
        assert reel.count("reel.refusals WHERE record::text ~ 'CORP'") == 1  # as bob's item


def test_erasure_waits_only_for_its_own_users_writers(reel):
    reel.record(event("ann", "a"), event("bob", "a"))
    with reel.another() as writer, writer.connection.transaction():
        writer.record(event("ann", "b"))
        assert reel.forget("bob") == 1
        with pytest.raises(psycopg.errors.LockNotAvailable):
            reel.forget("ann")
    assert reel.ratings() == {("ann", "a"): 4, ("ann", "b"): 4}


@pytest.mark.parametrize("state", ["behind a tick", "uncommitted"])
def test_an_erasure_stops_nobody_elses_writes(reel, state):
    reel.record(event("ann", "a"))
    reel.execute("SET lock_timeout = '1s'")
    with reel.another() as ticker, reel.another() as eraser, ThreadPoolExecutor(1) as pool:
        eraser.execute("BEGIN")
        ticker.execute("BEGIN; SELECT reel_core.lock('profiles')")
        erasure = pool.submit(eraser.forget, "ann")
        wait_for(lambda: reel.is_blocked(eraser))
        if state == "uncommitted":
            ticker.execute("COMMIT")
            erasure.result()
        try:
            reel.record(event("bob", "a"), event("cat", "new"))
            reel.upsert({"item_id": "a", "min_age": 6})
            reel.set_household("bob", max_age=6)
            reel.value("SELECT reel.log_impressions('bob', '{a}')")
        finally:
            ticker.execute("ROLLBACK")
        assert erasure.result() == 1


def test_an_erasure_that_is_left_open_holds_up_no_other(reel):
    watch(reel, {USER: "a b", "bob": "a c", "cat": "a d"})
    with reel.another() as first, first.connection.transaction():
        first.forget("cat")
        assert reel.forget(USER) == 2
        assert {user for user, _ in reel.ratings()} == {"bob", "cat"}
    reel.tick(NOON)
    assert tables_that_hold(reel, USER) == set()
    assert cosines(reel, "a") == {"c": 1}


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
@pytest.mark.parametrize(
    "write",
    [
        """SELECT reel.record_events('[{"user_id": "ann", "item_id": "a", "at": 1700000000}]')""",
        """SELECT reel.record_events('[{"usr": "ann"}]')""",
        "SELECT reel.log_impressions('ann', '{a}', at => '2025-01-01Z')",
    ],
    ids=["event", "unreadable event", "impression"],
)
def test_a_waiting_writer_does_not_bring_an_erased_user_back(reel, isolation, write):
    reel.record(event("ann", "a"))
    with reel.another() as eraser, reel.another() as writer, ThreadPoolExecutor(1) as pool:
        writer.execute(f"SET default_transaction_isolation = '{isolation}'")
        with eraser.connection.transaction():
            eraser.forget("ann")
            written = pool.submit(writer.execute, write)
            wait_for(lambda: reel.is_blocked(writer))
        if isolation == "REPEATABLE READ":
            assert isinstance(written.exception(), psycopg.errors.SerializationFailure)
        else:
            written.result()
        writer.execute(write)
    assert tables_that_hold(reel, '"ann"') | tables_that_hold(reel, "ann,") == set()


@pytest.mark.one_node
def test_what_an_old_snapshot_hid_from_an_erasure_goes_with_the_next_tick(reel):
    watch(reel, {"bob": "a b"})
    with reel.another() as eraser:
        eraser.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        reel.record(event(USER, "a", NOON), event(USER, "b", NOON))
        reel.value("SELECT reel.log_impressions(%s, '{a}')", USER)
        eraser.forget(USER)
        eraser.execute("COMMIT")
    reel.record(event(USER, "c", time.time() + 1))
    reel.tick(NOON)
    assert {item for user, item in reel.ratings() if user == USER} == {"c"}
    assert reel.count("reel.impressions") == 0


def test_the_age_limit_outlasts_an_erasure_until_it_is_set_anew(reel):
    reel.upsert({"item_id": "cartoon", "min_age": 0}, {"item_id": "gore", "min_age": 18})
    reel.set_household(USER, max_age=8)
    for _ in range(2):
        reel.forget(USER)
    assert tables_that_hold(reel, USER) == set()
    assert reel.value("SELECT reel.export_user(%s)", USER)["household"]["max_age"] == 8
    assert ids(reel.recommend(USER, max_age=18)) == ["cartoon"]
    reel.prefer(USER, genres=["Horror"])
    assert reel.set_household(USER, packages=["basic"])["max_age"] == 8
    reel.set_household(USER, max_age=None)
    reel.forget(USER)
    assert len(reel.recommend(USER)) == 2


def test_erasure_finds_a_users_refusals_without_reading_the_others(reel):
    reel.record(*(event(f"u{n}", "a", "soon") for n in range(2000)))
    read = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
              WHERE relname = 'refusals'"""
    with reel.connection.transaction():
        before = reel.value(read)
        reel.forget("u7")
        assert reel.value(read) - before == 1
    assert reel.count("reel.refusals") == 1999
