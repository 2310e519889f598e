import json
import time

import psycopg
import pytest
from support.realtime import NOON, cosines, watch
from support.reel import event, pgreel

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
    writes_lists = """SELECT routine = 'fill_lists' OR resume_after = '' AND routine ~ '^fill_lists'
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


def test_erasure_fails_rather_than_miss_a_writer_or_hold_all_up(reel):
    with reel.another() as writer, writer.connection.transaction():
        writer.record(event("ann", "a"))
        with pytest.raises(psycopg.errors.LockNotAvailable):
            reel.forget("ann")
    reel.execute("SET default_transaction_isolation = 'repeatable read'")
    with pytest.raises(psycopg.errors.InvalidTransactionState, match="READ COMMITTED"):
        reel.forget("ann")
    reel.tick()
    reel.refresh()
    assert reel.ratings() == {("ann", "a"): 4}
