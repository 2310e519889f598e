"""The main job, a tick, upkeep and erasure, on servers as DBAs set them up."""

import json
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from support.components import CHECKOUT
from support.http import fetch
from support.processes import serving
from support.reel import Reel, ids, pgreel, views

from pgreel.install import install

pytestmark = pytest.mark.one_node

OWNER = "dba"
ICU = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE"
# What follows CREATE DATABASE, and what a superuser then runs in it.
SETUPS = {
    "publication": ("", "CREATE PUBLICATION everything FOR ALL TABLES"),
    "styles": (
        "",
        """ALTER DATABASE set_up SET DateStyle = 'SQL, DMY';
           ALTER DATABASE set_up SET IntervalStyle = iso_8601;
           ALTER DATABASE set_up SET TimeZone = 'Asia/Shanghai'""",
    ),
    "icu": (f"{ICU} 'en'", ""),
    "turkish": (f"{ICU} 'tr'", ""),
    "c locale": ("TEMPLATE template0 LOCALE 'C'", ""),
    "repeatable read": (
        "",
        "ALTER DATABASE set_up SET default_transaction_isolation = 'repeatable read'",
    ),
    "default privileges": (
        "",
        ";".join(
            f"ALTER DEFAULT PRIVILEGES FOR ROLE {OWNER} GRANT ALL ON {objects} TO {role}"
            for objects in ("TABLES", "SEQUENCES", "ROUTINES", "SCHEMAS")
            for role in ("bystander", "PUBLIC")
        ),
    ),
    "timeouts": (
        "",
        """ALTER DATABASE set_up SET statement_timeout = '1s';
           ALTER DATABASE set_up SET lock_timeout = '1s';
           ALTER DATABASE set_up SET idle_in_transaction_session_timeout = '1s'""",
    ),
}
REACHABLE = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace::regnamespace::text ~ '^reel' AND relkind IN ('r', 'v', 'S')
        AND has_table_privilege('bystander', oid, 'SELECT, INSERT, UPDATE, DELETE, TRIGGER')
    UNION ALL SELECT oid::regproc::text FROM pg_proc
    WHERE pronamespace::regnamespace::text ~ '^reel'
        AND has_function_privilege('bystander', oid, 'EXECUTE')
    UNION ALL SELECT nspname FROM pg_namespace
    WHERE nspname ~ '^reel' AND has_schema_privilege('bystander', oid, 'USAGE, CREATE')
    ORDER BY 1"""


@contextmanager
def database(server, options="", setup=""):
    with psycopg.connect(server.url("postgres"), autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {OWNER} LOGIN; CREATE ROLE bystander")
        admin.execute(f"CREATE DATABASE set_up OWNER {OWNER} {options}")
        try:
            with psycopg.connect(server.url("set_up"), autocommit=True) as inside:
                inside.execute(setup)
            yield make_conninfo(server.url("set_up"), user=OWNER)
        finally:
            admin.execute("DROP DATABASE set_up (FORCE)")
            admin.execute(f"DROP ROLE {OWNER}, bystander")


def run_everything(url, folder, command=(sys.executable, "-m", "pgreel")):
    def run(*arguments):
        return pgreel(*arguments, "--db", url, command=command).stdout

    now = datetime.now(UTC)
    lately, long_ago = now - timedelta(hours=1), now - timedelta(days=40)
    (folder / "items.csv").write_text(
        "item_id,genres,runtime_minutes\na,CRIME,90\nB,Комедия,90\nc,,90\n", "utf-8"
    )
    (folder / "views.csv").write_text(
        f"user_id,item_id,at\nann,a,{long_ago}\nann,B,{lately}\nBob,a,{lately}\n"
        f"cat,c,{lately}\ncat,c,soon\n"
    )
    run("init")
    run("load", "events", folder / "views.csv")
    run("load", "items", folder / "items.csv")
    run("refresh", "--at", now.isoformat())
    run("status")
    assert ids(json.loads(run("recommend", "Bob", "--json")))[0] == "B"

    with psycopg.connect(url, autocommit=True) as dba:  # with the server's settings, as psql is
        guide = [{"channel_id": "one", "starts_at": lately.isoformat(), "title": "News"}]
        dba.execute("SELECT reel.load_guide(%s)", [json.dumps(guide)])
        dba.execute("""SELECT reel.upsert_items('[{"item_id": "a", "runtime_minutes": 80}]')""")
        dba.execute("""SELECT reel.configure('operator', '{"event_retention": "30 days"}')""")
        for procedure in "tick", "refresh", "upkeep":
            dba.execute(f"CALL reel.{procedure}()")
        assert dba.execute("SELECT reel.forget_user('cat')").fetchone() == (1,)
        dba.execute("CALL reel.tick()")
        assert dba.execute("SELECT count(*) FROM reel.events").fetchone() == (2,)

    key = run("key", "create", "all", "--scope", "admin").strip()
    with serving("serve", "--db", url, "--workers", 1, command=command) as (_, address):
        listed = f"{address}/v1/recommendations?at={int(now.timestamp())}&n=1&user_id="
        assert fetch(listed + "Bob", key)[1]["items"][0]["reason"] == "Because you watched a"
        for genre, expected in ("crime", "a"), ("комедия", "B"):
            preference = {"user_id": "dan", "genres": [genre]}
            assert fetch(f"{address}/v1/preferences", key, preference, "PUT")[0] == 200
            assert ids(fetch(listed + "dan", key)[1]["items"]) == [expected]
        for page in "", "household?user_id=ann", "effect":
            assert fetch(f"{address}/console/{page}", key)[0] == 200
        assert fetch(f"{address}/v1/users?user_id=ann", key, None, "DELETE")[0] == 200
    run("worker", "--once")
    run("loads")
    with Reel(url) as reel:
        assert reel.ratings() == {("Bob", "a"): 4}
        assert reel.count("reel.health WHERE status = 'error'") == 0
        assert reel.rows(REACHABLE) == []


@pytest.mark.slow
@pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)
def test_everything_runs(server, tmp_path, setup):
    with database(server, *setup) as url:
        run_everything(url, tmp_path)


@pytest.mark.slow
def test_everything_runs_on_the_lowest_versions_allowed(server, tmp_path):
    environment = tmp_path / "lowest"
    subprocess.run(["uv", "venv", "--quiet", "--python", "3.11", environment], check=True)
    lowest = "uv pip install --quiet --resolution lowest-direct --all-extras -r pyproject.toml -e ."
    subprocess.run([*lowest.split(), "--python", environment], cwd=CHECKOUT, check=True)
    with database(server) as url:
        run_everything(url, tmp_path, (environment / "bin/pgreel",))


def test_every_table_has_a_replica_identity(reel):
    assert not reel.rows("""
        SELECT relname FROM pg_class c
        WHERE relnamespace = 'reel_core'::regnamespace AND relkind = 'r' AND relreplident <> 'f'
            AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)""")


def test_a_role_with_default_privileges_keeps_just_its_duties(server):
    with database(server, *SETUPS["default privileges"]) as url:
        install(url)
        with Reel(url) as reel:
            reel.execute("SELECT reel.set_duties('bystander', '{serving}')")
            before = reel.rows(REACHABLE)
            reel.execute("DROP VIEW reel.health")
            install(url)
            assert reel.rows(REACHABLE) == before != []


@pytest.mark.parametrize("procedure", ["refresh", "tick", "upkeep"])
@pytest.mark.parametrize("seconds", [0.3, 2.5], ids=["before the first step", "within a step"])
def test_a_call_outlasts_the_statement_timeout(reel, procedure, seconds):
    reel.record(*views({"1": "a b", "2": "a"}))
    reel.configure("operator", event_retention="7 days")
    reel.execute(f"""
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_sleep_until(statement_timestamp() + '{seconds + 0.2} seconds');
            RETURN NULL;
        END $$;
        CREATE TRIGGER slow AFTER INSERT ON reel_core.profiles EXECUTE FUNCTION dawdle();
        SET statement_timeout = '{seconds}s'""")
    reel.execute(f"CALL reel.{procedure}()")
    assert reel.value("SELECT events FROM reel.backlog") == 0
    assert (reel.recommend("2")[0]["source"] == "item_knn") == (procedure == "refresh")
    with pytest.raises(psycopg.errors.QueryCanceled):
        reel.execute("SELECT pg_sleep(3)")


def test_an_old_snapshot_cannot_undo_a_newer_limit(reel):
    reel.upsert({"item_id": "show", "min_age": 0})
    with reel.another() as late:
        late.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        reel.upsert({"item_id": "show", "min_age": 18})
        with pytest.raises(psycopg.errors.SerializationFailure):
            late.upsert({"item_id": "e1", "series_id": "show"})
