import re
from contextlib import ExitStack

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from support.components import CHECKOUT, missing
from support.pages import blocks, statements
from support.reel import Reel, pgreel, views, wait_for
from support.servers import own_server

from pgreel.install import install

pytestmark = pytest.mark.slow

# Makes each refresh last longer than the timeout below.
DAWDLE = """
    CREATE FUNCTION reel_core.dawdle() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
    CREATE TRIGGER slow AFTER INSERT ON reel_core.charts EXECUTE FUNCTION reel_core.dawdle()"""


@pytest.fixture
def cron_server(reel):
    """An embedded server with pg_cron loaded. From pg_cron 1.5 on, its zone is not UTC."""
    if not reel.count("pg_available_extensions WHERE name = 'pg_cron'"):
        missing("the server has no pg_cron")
    with own_server(shared_preload_libraries="pg_cron", cron__timezone="Asia/Kathmandu") as server:
        yield server


@pytest.fixture
def installed(cron_server):
    """Installs pgreel in a database, as a superuser or as an ordinary owner."""
    with ExitStack() as stack:

        def installed(name, owner=None):
            cron_server.create_database(name)
            url = cron_server.url(name)
            if owner:
                with Reel(url) as admin:
                    admin.execute(
                        f"CREATE ROLE {owner} LOGIN; ALTER DATABASE {name} OWNER TO {owner}"
                    )
                url = make_conninfo(url, user=owner)
            install(url)
            return stack.enter_context(Reel(url))

        yield installed


def test_jobs_publish_a_model_here_and_elsewhere_and_every_failure_shows(installed):
    home, away, hosted = installed("postgres"), installed("tv"), installed("hosted", "ordinary")
    deaf = installed("deaf")
    home.execute("CREATE EXTENSION pg_cron; SELECT cron.schedule('own', '0 0 1 1 *', 'SELECT')")
    home.record(*views({"1": "a"}))
    home.execute("ALTER TABLE reel_core.charts ADD CONSTRAINT broken CHECK (false)")
    hosted.execute(DAWDLE)
    home.execute("ALTER ROLE ordinary SET statement_timeout = '1s'")
    soon = home.value("SELECT (now() AT TIME ZONE 'UTC' + interval '65 seconds')::time")
    for database in away, hosted:
        database.record(*views({"1": "a b", "2": "a"}))
    for database in home, away, deaf:
        database.execute("CALL reel.schedule()")
        database.execute("CALL reel.schedule(%s)", [soon])
    hosted.execute("CALL reel.schedule(%s, by_hand => true)", [soon])
    home.execute(hosted.notices[-1].split("\n", 1)[1])
    home.execute("UPDATE cron.job SET nodename = '/nowhere' WHERE database = 'deaf'")
    assert home.count("cron.job") == 17 and home.count("cron.job WHERE username = 'ordinary'") == 4
    assert home.count("cron.job WHERE nodename !~ '^/'") == 0
    assert away.count("pg_extension WHERE extname = 'dblink'") == 0

    for database in home, away, hosted:
        wait_for(lambda db=database: db.count("reel.runs WHERE state <> 'running'"))
    for database in away, hosted:
        assert database.recommend("2")[0]["source"] == "item_knn"
        assert database.health("schedule")["status"] == "ok"
        assert database.health("last error")["status"] == "ok"
    assert "broken" in home.health("last error")["detail"]
    assert pgreel("status", "--db", home.url, check=False).returncode == 1
    assert deaf.health("schedule")["detail"].endswith("no job has run yet")
    assert deaf.health("schedule")["status"] == "warning"
    deaf.execute("UPDATE reel_core.schedule SET set_at = set_at - interval '2 minutes'")
    assert deaf.health("schedule")["status"] == deaf.health("last error")["status"] == "error"

    away.execute("CALL reel.run_scheduled('refresh')")  # a quarter of an hour later
    assert away.count("reel.runs") == 1

    ended = "cron.job_run_details WHERE command ~ 'refresh' AND database <> 'deaf'"
    wait_for(lambda: home.count(f"{ended} AND end_time IS NOT NULL") == 3)
    home.execute("UPDATE cron.job_run_details SET end_time = end_time - interval '2 days'")
    home.execute(home.value("SELECT command FROM cron.job WHERE jobname = 'pgreel log tv'"))
    assert home.count(ended) == 1  # failures are kept for longer
    for database in away, deaf:
        database.execute("CALL reel.unschedule()")
    hosted.execute("CALL reel.unschedule(by_hand => true)")
    home.execute(hosted.notices[-1].split("\n", 1)[1])
    pgreel("uninstall", "--yes", "--db", home.url)
    assert home.value("SELECT array_agg(jobname::text) FROM cron.job") == ["own"]


def test_the_tutorial_ends_in_a_home_screen_that_pg_cron_keeps_live(installed):
    reel = installed("postgres", "dba")
    with Reel(make_conninfo(reel.url, user="postgres")) as admin:
        admin.execute("CREATE EXTENSION pg_cron; GRANT USAGE ON SCHEMA cron TO dba")
    schema, steps = map(statements, blocks(CHECKOUT / "docs/own-tables.md", "sql")[:2])
    assert len(steps) <= 10 and reel.value("SHOW is_superuser") == "off"
    screen = [reel.execute(statement) for statement in schema + steps][-1].fetchall()
    assert {("Ronin", "Because you watched Heat"), ("News", "From the guide")} <= {
        row[1:] for row in screen
    }

    reel.execute("""
        INSERT INTO sessions (subscriber_id, title_id, watched) VALUES (2, 3, '20 min');
        DELETE FROM titles WHERE id = 2; UPDATE subscribers SET max_age = 12 WHERE id = 1""")
    wait_for(lambda: reel.count("reel.continue_watching('2') WHERE title = 'Up'"))
    assert reel.count("reel.home('2') WHERE title = 'Ronin'") == 0
    assert reel.value("SELECT max_age FROM reel.households WHERE user_id = '1'") == 12
    assert reel.count("reel.health WHERE name ^@ 'attached' AND status = 'ok'") == 4


def test_health_gives_pg_crons_own_word_where_jobs_cannot_connect(installed):
    reel = installed("postgres")
    reel.execute("CREATE EXTENSION pg_cron")
    reel.execute("CALL reel.schedule()")
    reel.execute("UPDATE cron.job SET nodename = '/nowhere'")
    reel.tick()
    wait_for(lambda: reel.health("schedule")["status"] == "error")
    assert "connection failed" in reel.health("last error")["detail"]


def test_where_pg_cron_is_only_loaded_the_worker_keeps_the_schedule(installed):
    databases = installed("postgres"), installed("tv"), installed("hosted", "ordinary")
    hints = []
    for reel in databases:
        reel.connection.add_notice_handler(lambda notice: hints.append(notice.message_hint))
        reel.execute("CALL reel.schedule()")
        assert reel.health("schedule")["detail"].startswith("worker refreshes")
        assert re.match(
            "pg_cron cannot be reached.*worker keeps", " ".join(reel.notices), re.DOTALL
        )
    databases[0].execute(hints[-2].split("\n", 1)[1])
    with Reel(make_conninfo(databases[0].url, user="ordinary")) as own:
        assert own.count("cron.job") == 4


def test_a_server_without_a_port_never_has_another_one_dialled(hosted):
    with Reel(make_conninfo(hosted.url, user="postgres")) as admin:
        assert admin.value("SHOW cron.host").startswith("/")
        admin.execute("SET cron.database_name = postgres; SET cron.host = 'elsewhere.invalid'")
        with pytest.raises(psycopg.errors.ConfigFileError, match="opens no port"):
            admin.execute("CALL reel.schedule()")
