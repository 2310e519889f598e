from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from support.components import missing
from support.processes import running
from support.reel import Reel, event, pgreel, views, wait_for
from support.servers import own_server

from pgreel.install import install


@pytest.mark.slow
def test_pg_cron_publishes_a_model_here_and_in_another_database_and_a_failure_shows(reel):
    if not reel.count("pg_available_extensions WHERE name = 'pg_cron'"):
        missing("the server has no pg_cron")
    with own_server(shared_preload_libraries="pg_cron", cron__host="{socket}") as server:
        server.create_database("tv")
        for name in "postgres", "tv":
            install(server.url(name))
        with Reel(server.url("postgres")) as home, Reel(server.url("tv")) as away:
            with pytest.raises(psycopg.Error, match="pg_cron cannot be reached"):
                away.execute("CALL reel.schedule()")
            home.execute(
                "CREATE EXTENSION pg_cron; SELECT cron.schedule('own', '0 0 1 1 *', 'SELECT')"
            )
            away.record(*views({"1": "a b", "2": "a"}))
            home.execute("""CREATE TABLE gone (u text, i text);
                SELECT reel.attach('gone', '{"user_id": "u", "item_id": "i"}'); DROP TABLE gone""")
            soon = home.value("SELECT (now() AT TIME ZONE 'UTC' + interval '65 seconds')::time")
            for database in home, away:
                database.execute("CALL reel.schedule()")
                database.execute("CALL reel.schedule(%s)", [soon])
            assert home.count("cron.job") == 9
            assert away.count("pg_extension WHERE extname = 'dblink'") == 0

            ended = "cron.job_run_details WHERE end_time IS NOT NULL AND command ~ 'refresh'"
            wait_for(lambda: home.count(ended) == 2)
            assert away.recommend("2")[0]["source"] == "item_knn"
            assert away.health("last error")["status"] == "ok"
            assert home.count(f"{ended} AND status = 'failed' AND database = 'postgres'") == 1
            assert "is gone" in home.health("last error")["detail"]
            assert pgreel("status", "--db", home.url, check=False).returncode == 1
            assert home.count(
                "cron.job_run_details WHERE command ~ 'tick' AND status = 'succeeded'"
            )

            home.execute("UPDATE cron.job_run_details SET end_time = end_time - interval '2 days'")
            home.execute(home.value("SELECT command FROM cron.job WHERE jobname = 'pgreel log tv'"))
            assert home.count(ended) == 1  # failures are kept for longer
            away.execute("CALL reel.unschedule()")
            pgreel("uninstall", "--yes", "--db", home.url)
            assert home.value("SELECT array_agg(jobname::text) FROM cron.job") == ["own"]


def a_day_passes(reel):
    reel.execute("UPDATE reel_core.schedule SET set_at = set_at - interval '30 hours'")


def test_without_pg_cron_the_worker_keeps_the_schedule(reel):
    reel.record(*views({"1": "a b", "2": "a"}))
    reel.execute("CALL reel.schedule('03:00')")
    assert "pgreel worker keeps" in reel.notices[-1]
    pgreel("worker", "--once", "--db", reel.url)
    assert reel.count("reel.runs") == 0
    a_day_passes(reel)
    assert reel.health("schedule")["detail"].endswith("overdue: refresh, upkeep")
    for _ in range(2):
        pgreel("worker", "--once", "--db", reel.url)
    assert reel.count("reel.runs") == 1
    assert reel.recommend("2")[0]["source"] == "item_knn"
    assert reel.health("schedule")["status"] == "ok"

    reel.execute("CALL reel.unschedule()")
    reel.execute("DELETE FROM reel_core.tasks")
    a_day_passes(reel)
    assert reel.value("SELECT reel_core.claim_due_task()") is None


def test_health_sees_the_worker_come_and_go(reel):
    assert reel.health("schedule")["detail"].endswith("once it is started")
    reel.execute("CALL reel.schedule()")
    assert reel.health("schedule")["status"] == "warning"
    with running("worker", "--db", reel.url):
        wait_for(lambda: reel.health("worker presence")["detail"].startswith("last seen"))
    assert reel.health("schedule")["status"] == "ok"
    assert pgreel("status", "--db", reel.url).returncode == 0
    reel.execute("UPDATE reel_core.tasks SET began_at = began_at - interval '5 minutes'")
    assert reel.health("worker presence")["status"] == "warning"
    assert pgreel("status", "--strict", "--db", reel.url, check=False).returncode == 1


def test_a_failed_tick_raises_and_shows_until_one_succeeds(reel):
    reel.record(event("ann", "a"))
    reel.execute("ALTER TABLE reel_core.profiles ADD CONSTRAINT disk_is_full CHECK (false)")
    with pytest.raises(psycopg.errors.CheckViolation):
        reel.tick()
    assert reel.health("last error")["status"] == "error"
    reel.execute("ALTER TABLE reel_core.profiles DROP CONSTRAINT disk_is_full")
    reel.tick()
    assert reel.health("last error")["detail"].endswith("(it has run since)")


def test_a_long_job_shows_its_progress_and_can_be_cancelled(reel):
    reel.record(*views({"1": "a b", "2": "a"}))
    with reel.another() as builder, reel.another() as blocker, ThreadPoolExecutor(1) as pool:
        blocker.execute("BEGIN; LOCK reel_core.top_lists")
        refresh = pool.submit(builder.refresh, "item_knn")
        wait_for(lambda: reel.is_blocked(builder))
        (run,) = reel.rows("SELECT * FROM reel.runs")
        assert run["step"] == "fill the top-N table of item_knn"
        assert 0 < run["steps_done"] < run["steps_known"]
        assert run["step"] in reel.health("last refresh")["detail"]
        pgreel("cancel", "--db", reel.url)
        with pytest.raises(psycopg.errors.QueryCanceled):
            refresh.result()
    assert (reel.value("SELECT state FROM reel.runs"), reel.version("item_knn")) == (
        "cancelled",
        None,
    )
    reel.refresh()
    assert reel.recommend("2")[0]["source"] == "item_knn"


def test_health_warns_when_most_picks_are_fallbacks(reel):
    reel.record(event("ann", "a"))
    for source in "item_knn", "popular", "catalogue", "trending":
        reel.value("SELECT reel.log_impressions('bob', '{a}', %s)", [source])
    finding = reel.health("fallback share")
    assert (finding["status"], finding["detail"][:3]) == ("warning", "75%")
