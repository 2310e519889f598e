from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from support.processes import running
from support.reel import event, pgreel, views, wait_for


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
