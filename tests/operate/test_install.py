import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg.conninfo import make_conninfo
from support.components import CHECKOUT, missing
from support.reel import Reel, ids, pgreel, views, wait_for

from pgreel.errors import PgreelError
from pgreel.install import install

OURS = "('reel'::regnamespace, 'reel_core'::regnamespace)"


def test_init_is_repeatable_and_keeps_data_settings_and_analysts_views(reel):
    reel.record(*views({"1": "a b", "2": "a"}))
    reel.configure("item_knn", k=7)
    reel.refresh()
    reel.execute("""CREATE VIEW mine AS WITH users AS MATERIALIZED (TABLE reel.ratings)
                    SELECT r.* FROM users, reel.recommend(user_id) r""")
    before = reel.rows("SELECT * FROM mine")
    install(reel.url)
    assert reel.rows("SELECT * FROM mine") == before != []
    assert reel.configure("item_knn")["k"] == 7


def test_init_with_nothing_to_change_does_not_wait_for_an_analyst(reel):
    install(reel.url)
    reel.execute("BEGIN; TABLE reel.ratings; TABLE reel.items")
    pgreel("init", "--db", reel.url)


def test_init_gives_way_to_an_analyst_and_then_mends_what_has_changed(reel):
    reel.record(*views({"1": "a b"}))
    reel.execute("DROP FUNCTION reel.restore_item; SET lock_timeout = '500ms'")
    told = []
    with reel.another() as analyst, ThreadPoolExecutor(1) as pool:
        with analyst.connection.transaction():
            analyst.execute("TABLE reel.ratings")
            installing = pool.submit(install, reel.url, told.append)
            wait_for(lambda: told)
            assert str(analyst.connection.info.backend_pid) in told[0]
            assert ids(reel.recommend("2")) == ["a", "b"] and len(reel.ratings()) == 2
        installing.result()
    reel.execute("SELECT reel.restore_item('a')")


def test_an_owner_who_is_no_superuser_gets_the_sql_path(hosted):
    install(hosted.url)
    hosted.record(*views({"1": "a b", "2": "a"}))
    hosted.refresh()
    assert hosted.recommend("2")[0]["source"] == "item_knn"
    assert hosted.health("fast path")["detail"].startswith("builds use SQL")
    assert hosted.count("pg_extension") == 1  # plpgsql


def test_a_superuser_adds_the_fast_path_and_the_owner_stays_in_charge(hosted, fast_path):
    as_superuser = make_conninfo(hosted.url, user="postgres")
    install(as_superuser)
    install(hosted.url)
    hosted.record(*views({"1": "a b", "2": "a"}))
    hosted.refresh()
    assert hosted.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "plpython"

    with Reel(as_superuser) as admin:
        admin.execute("COMMENT ON FUNCTION reel_core.python_neighbours IS 'of another release'")
    install(hosted.url)
    hosted.refresh()
    assert hosted.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "sql"
    assert ids(hosted.recommend("2")) == ["b"]


def test_a_newer_schema_is_refused(reel, anonymous):
    reel.execute("UPDATE reel_core.alembic_version SET version_num = '9999'")
    for force in False, True:
        with pytest.raises(PgreelError, match="newer pgreel"):
            install(reel.url, force=force)
    for command in "status", "refresh", "serve", "worker":
        assert "newer pgreel" in pgreel(command, "--db", reel.url, check=False).stderr
    assert anonymous.get("/readyz").status_code == 503


def test_alembic_current_changes_nothing(reel, monkeypatch):
    reel.execute("DROP FUNCTION reel.restore_item")
    monkeypatch.setenv("PGREEL_DB", reel.url)
    command = [sys.executable, "-m", "alembic", "current"]
    assert "(head)" in subprocess.check_output(command, cwd=CHECKOUT, text=True)
    assert reel.value("SELECT to_regproc('reel.restore_item')::text") is None


def test_nothing_is_open_to_public(reel):
    open_ones = "has_function_privilege('public', oid, 'EXECUTE')"
    assert reel.count(f"pg_proc WHERE pronamespace IN {OURS} AND {open_ones}") == 0


def test_every_public_routine_view_and_column_has_a_comment(reel):
    assert not reel.rows("""
        SELECT proname FROM pg_proc
        WHERE pronamespace = 'reel'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL
        UNION ALL
        SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relnamespace = 'reel'::regnamespace AND relkind IN ('v', 'c')
            AND num_nulls(
                coalesce(obj_description(c.oid, 'pg_class'), obj_description(reltype, 'pg_type')),
                col_description(c.oid, attnum)) > 0""")


def test_plpgsql_check_finds_no_fault(superuser, fast_path):
    reel = superuser
    if not reel.count("pg_available_extensions WHERE name = 'plpgsql_check'"):
        missing("the server has no plpgsql_check")
    reel.execute("CREATE EXTENSION plpgsql_check")
    # The temporary tables that routines make for each other.
    reel.execute("""
        SELECT reel_core.open_stage('events');
        CREATE TEMP TABLE reel_changes (batch bigint, LIKE reel_core.source_change);
        CREATE TEMP TABLE reel_released (LIKE reel_core.event_claims);
        CREATE TEMP TABLE reel_given OF reel_core.parsed_airing;
        SELECT reel_core.mend_airings(), reel_core.identify_programmes();
        CREATE TEMP TABLE reel_described (item_key integer, old_title_key integer, was_moved bool);
        CREATE TEMP TABLE reel_swaps (sign integer, is_cut boolean, LIKE reel_core.airings);
        CREATE TEMP TABLE reel_pairs (item_key integer, other integer, inward real, outward real);
        CREATE TEMP TABLE reel_titles (item_key integer, item_id text, guide_only boolean,
            viewers float8, of_day float8, of_weeks float8, days float8, terms text[]);
        CREATE TEMP TABLE reel_lists (list reel_core.top_lists);
        CREATE TEMP TABLE reel_hits (item_key integer);
        CREATE TEMP TABLE reel_baskets (item_keys integer[]);
        CREATE TEMP TABLE reel_audiences (
            item_key int, item_id text, size real, baskets tid[])""")
    check = f"""
        SELECT p.oid::regprocedure::text AS routine, c.lineno, c.message
        FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang,
            plpgsql_check_function_tb(p.oid, extra_warnings => false) c
        WHERE p.pronamespace IN {OURS} AND l.lanname = 'plpgsql'
            AND p.proname <> 'check_may_commit'  -- its COMMIT is meant to fail
            AND c.message NOT LIKE 'cannot determinate a result of dynamic SQL'"""
    # A routine that reads the stage knows which kind it holds.
    with_events = {fault["routine"] for fault in reel.rows(check)}
    reel.execute("SELECT reel_core.open_stage('guide')")
    faults = [fault for fault in reel.rows(check) if fault["routine"] in with_events]
    assert not faults, "\n".join(map(str, faults))


def test_the_routines_that_run_as_the_owner_are_the_entry_points(reel):
    definers = f"""SELECT oid::regproc::text FROM pg_proc WHERE pronamespace IN {OURS} AND prosecdef
                       AND 'search_path=pg_catalog, pg_temp' = ANY (proconfig) ORDER BY 1"""
    entry_points = "SELECT DISTINCT routine::text FROM reel_core.entry_points() ORDER BY 1"
    assert reel.execute(definers).fetchall() == reel.execute(entry_points).fetchall()
    assert reel.count(f"pg_proc WHERE pronamespace IN {OURS} AND prosecdef") == len(
        reel.rows(entry_points)
    )
