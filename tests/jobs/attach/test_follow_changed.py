import psycopg
import pytest
from support.components import missing
from support.reel import ids, wait_for
from support.sources import SESSIONS, attach, finding, follow, plays, sync

PLAY = "INSERT INTO sessions (user_id, item_id, seconds) VALUES (%s, %s, %s::interval)"


@pytest.fixture
def sessions(reel):
    reel.execute(SESSIONS)
    reel.execute(PLAY, [1, "a", "1 min"])


@pytest.mark.parametrize("source", ["sessions", "by_id", "by_start"])
def test_a_growing_session_stays_one_event_and_shows_after_a_tick(reel, sessions, source):
    reel.execute("CREATE VIEW by_start AS TABLE sessions")
    reel.execute("CREATE VIEW by_id AS SELECT *, id AS event_id FROM sessions")
    reel.upsert({"item_id": "b", "runtime_minutes": 100})
    attach(reel, source, changed="updated")
    reel.execute(PLAY, [1, "b", "10 min"])
    for minutes in 10, 20, 30:
        follow(reel)
        assert plays(reel) == [("1", "a", 60), ("1", "b", 60 * minutes)]
        (tile,) = (t for t in reel.screen("continue_watching", "1") if t["item_id"] == "b")
        assert tile["position"] == 60 * minutes
        reel.execute("UPDATE sessions SET seconds = seconds + '10m', updated = now() WHERE id = 2")
    assert finding(reel, source)["status"] == "ok"


@pytest.mark.parametrize("changed", ["updated", "revision"])
@pytest.mark.parametrize("began", ["before attaching", "later"])
def test_a_late_commit_is_not_lost(reel, sessions, changed, began):
    if began == "later":
        attach(reel, "sessions", changed=changed)
    with reel.another() as slow, slow.connection.transaction():
        slow.execute("SELECT" if changed == "updated" else PLAY.replace("%s", "NULL"))
        slow.execute("UPDATE sessions SET (user_id, item_id) = (2, 'late') WHERE user_id IS NULL")
        for item in "bcd":
            reel.execute(PLAY, [1, item, "1 min"])
            if (item, began) == ("b", "before attaching"):
                attach(reel, "sessions", changed=changed)
            follow(reel)
        # As after some minutes, when only the transaction itself is still awaited.
        reel.execute("""UPDATE reel_core.sources SET awaited = (
            SELECT jsonb_object_agg(key, value) FROM jsonb_each(awaited) WHERE key !~ ' s ')""")
        if changed == "updated":  # it has written nothing so far, but its now() is old
            slow.execute(PLAY, [2, "late", None])
        assert len(plays(reel)) == 4
    follow(reel)
    assert ("2", "late", None) in plays(reel)


def test_a_row_from_a_slow_clock_or_with_an_equal_time_is_found(reel, sessions):
    attach(reel, "sessions", changed="updated")
    reel.execute(PLAY, [1, "b", "1 min"])
    follow(reel)
    reel.execute("""INSERT INTO sessions (user_id, item_id, updated)
        SELECT 2, 'c', max(updated) FROM sessions UNION ALL
        SELECT 2, 'd', max(updated) - interval '1 microsecond' FROM sessions""")
    wait_for(lambda: follow(reel) or len(plays(reel)) == 4)


def test_a_time_in_the_future_hides_no_later_row(reel, sessions):
    reel.execute("INSERT INTO sessions (user_id, item_id, updated) VALUES (1, 'b', 'infinity')")
    attach(reel, "sessions", changed="updated")
    reel.execute(PLAY, [1, "c", None])
    follow(reel)
    assert len(plays(reel)) == 3


@pytest.mark.one_node
def test_a_tick_reads_what_has_changed_and_not_the_table(reel, sessions):
    reel.execute("""INSERT INTO sessions (user_id, item_id)
        SELECT n, 'a' FROM generate_series(2, 5000) n""")
    attach(reel, "sessions", changed="updated")
    wait_for(lambda: follow(reel) or reel.value("SELECT awaited = '{}' FROM reel_core.sources"))
    reel.execute(PLAY, [1, "b", None])

    def rows_read():
        reel.execute("SELECT pg_stat_force_next_flush()")
        return reel.value("""SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables
                             WHERE relname IN ('sessions', 'source_rows')""")

    before = rows_read()
    for _ in range(3):
        follow(reel)
    assert rows_read() - before < 50 and len(plays(reel)) == 5001


def test_a_missing_index_is_named_until_it_is_there(reel, sessions):
    reel.execute("DROP INDEX sessions_updated_idx")
    attach(reel, "sessions", changed="updated")
    assert "without an index on updated" in reel.notices[0]
    reel.execute(finding(reel, "sessions")["remedy"])
    sync(reel)
    assert finding(reel, "sessions")["status"] == "ok"
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="times or rising numbers"):
        attach(reel, "sessions", changed="item_id")


def test_a_locked_or_broken_source_stops_nothing_else_and_recovers(reel, sessions):
    reel.execute("""CREATE TABLE films AS SELECT 'a' AS item_id, 1 AS divisor;
        CREATE VIEW broken AS SELECT item_id, 1 / divisor AS min_age FROM films;
        CREATE TABLE locked AS SELECT 1 AS user_id, 7 AS max_age""")
    attach(reel, "broken", "items")
    attach(reel, "locked", "households")
    attach(reel, "sessions", changed="updated")
    reel.execute("UPDATE films SET divisor = 0; UPDATE locked SET max_age = 3")
    reel.execute(PLAY, [2, "a", None])
    with reel.another() as reload, reload.connection.transaction():
        reload.execute("LOCK locked")
        reel.refresh()
        reel.tick()
        assert ids(reel.recommend("3")) == ["a"] and len(plays(reel)) == 2
        assert "holds a lock" in finding(reel, "locked")["detail"]
    assert finding(reel, "broken")["status"] == "error"
    assert "division by zero" in finding(reel, "broken")["detail"]

    reel.execute("UPDATE films SET divisor = 1")
    wait_for(lambda: reel.tick() or not reel.count("reel.sources WHERE error IS NOT NULL"))
    assert reel.value("SELECT max_age FROM reel.households") == 3


def test_a_tick_that_waits_for_a_user_holds_no_lock_on_the_table(reel, sessions):
    attach(reel, "sessions", changed="updated")
    reel.execute("UPDATE sessions SET seconds = '2 min', updated = now()")
    with reel.another() as ticker, ticker.connection.transaction():
        ticker.execute("SELECT reel_core.follow_changed(s) FROM reel_core.sources s")
        reel.execute("SET lock_timeout = '1s'; ALTER TABLE sessions ADD note text")
    assert plays(reel) == [("1", "a", 120)]


def test_health_tells_when_no_tick_follows(reel, sessions):
    attach(reel, "sessions", changed="updated")
    reel.execute("UPDATE reel_core.sources SET read_at = read_at - interval '1 hour'")
    assert finding(reel, "sessions")["status"] == "warning"
    assert "its lag is 01:00" in finding(reel, "sessions")["detail"]
    follow(reel)
    assert finding(reel, "sessions")["status"] == "ok"


@pytest.mark.one_node
def test_a_foreign_table_is_followed(superuser, reel, sessions):
    if not reel.count("pg_available_extensions WHERE name = 'postgres_fdw'"):
        missing("the server has no postgres_fdw")
    here, folder = superuser.connection.info, superuser.value("SHOW cron.host")  # its own socket
    superuser.execute(f"""CREATE EXTENSION postgres_fdw; CREATE SCHEMA far;
        CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '{folder}', port '{here.port}', dbname '{here.dbname}');
        CREATE USER MAPPING FOR CURRENT_USER SERVER itself OPTIONS (user '{here.user}')""")
    superuser.execute("IMPORT FOREIGN SCHEMA public FROM SERVER itself INTO far")
    attach(superuser, "far.sessions", changed="updated", event_id="id")
    reel.execute("UPDATE sessions SET seconds = '2 min', updated = now()")
    follow(superuser)
    assert plays(reel) == [("1", "a", 120)] and not superuser.notices
