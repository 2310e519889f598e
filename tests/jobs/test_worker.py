import subprocess
import sys

import psycopg
import pytest
from support.reel import pgreel, wait_for
from support.samples import random_ratings, record

from pgreel.batch import factors
from pgreel.batch.driver import drive


@pytest.fixture
def rated(reel):
    record(reel, random_ratings(1))
    reel.configure("svd", factors=8)
    return reel


def test_without_a_worker_the_other_models_serve_and_health_says_why(rated):
    for _ in range(2):
        rated.refresh("svd")
    assert {row["source"] for row in rated.recommend("u1", 5, "svd")} == {"trending"}
    assert rated.health("worker")["detail"] == "waiting for pgreel worker: svd"
    pgreel("worker", "--once", "--db", rated.url)
    assert rated.recommend("u1", 5, "svd")[0]["source"] == "svd"
    assert rated.health("worker")["status"] == "ok"


def test_the_command_does_both_and_makes_the_queued_job_pointless(rated):
    rated.refresh("ease")
    pgreel("refresh", "--model", "ease", "--db", rated.url)
    assert rated.version("ease")
    assert rated.count("reel_core.jobs") == 0


def test_a_killed_workers_job_is_taken_again_while_the_old_model_serves(rated):
    rated.build("svd")
    old, before = rated.version("svd"), rated.recommend("u1", 5, "svd")
    rated.configure("svd", factors=2)
    rated.refresh("svd")
    command = [sys.executable, "-m", "pgreel", "worker", "--db", rated.url]
    with rated.another() as blocker, blocker.connection.transaction():
        blocker.execute("LOCK reel_core.similar_lists IN SHARE MODE")
        with subprocess.Popen(command) as worker:
            wait_for(lambda: rated.count("pg_locks WHERE NOT granted"))
            assert rated.value("SELECT reel_core.take_job()") is None
            assert rated.health("worker")["detail"] == "working on svd"
            worker.kill()
    assert (rated.version("svd"), rated.recommend("u1", 5, "svd")) == (old, before)
    wait_for(lambda: rated.health("worker")["status"] == "warning")
    rated.work()
    assert rated.value("SELECT params -> 'factors' FROM reel.models WHERE model = 'svd'") == 2
    assert rated.value("SELECT count(DISTINCT version) FROM reel_core.item_vectors") == 2


def test_a_broken_version_is_not_published_and_its_job_is_given_up(rated, monkeypatch):
    rated.build("svd")
    old = rated.version("svd")

    def broken(build):
        insert = "INSERT INTO reel_core.item_vectors VALUES (%s, 1, 'NaN', false, '{NaN}')"
        build.connection.execute(insert, [build.version])

    monkeypatch.setitem(factors.FACTORISERS, "svd", broken)
    rated.refresh("svd")
    for _ in range(3):
        with pytest.raises(psycopg.DataError, match="not finite"):
            rated.work()
    rated.work()
    assert rated.version("svd") == old
    for name in "worker", "last refresh":
        assert rated.health(name)["status"] == "error"
        assert "not finite" in rated.health(name)["detail"]


@pytest.mark.parametrize("started", [False, True])
def test_the_worker_publishes_nothing_of_a_refresh_that_was_rolled_back(rated, started):
    rated.build("svd")
    before = rated.version("svd")
    rated.refresh("svd")
    run_id = started and rated.value("SELECT reel_core.take_job()")
    rated.execute("SELECT reel.rollback()")
    if run_id:
        drive(rated.connection, run_id)
    rated.work()
    assert rated.version("svd") == before


def test_one_call_rolls_back_a_refresh_and_the_workers_share_of_it(rated):
    rated.build("svd")
    built = "SELECT * FROM reel.models WHERE model <> 'realtime' ORDER BY model"
    before = rated.rows(built), rated.recommend("u1", 9, "svd")
    rated.configure("svd", factors=2)
    rated.build("svd")
    assert rated.value("SELECT reel.rollback()") == ["popular", "svd", "trending"]
    assert (rated.rows(built), rated.recommend("u1", 9, "svd")) == before
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="no earlier version"):
        rated.execute("SELECT reel.rollback()")


def test_healths_remedy_for_an_evaluation_clears_it(rated):
    evaluation = "CALL reel.evaluate(models => '{svd}')"
    rated.execute(evaluation)
    rated.execute(evaluation)
    finding = rated.health("worker")
    assert finding["detail"] == "waiting for pgreel worker: evaluation of svd"
    assert finding["remedy"] == "Run pgreel worker --once."
    assert rated.count("reel_core.jobs") == 2
    rated.execute("UPDATE reel_core.jobs SET attempts = reel_core.most_attempts()")
    assert "evaluate again" in rated.health("worker")["remedy"]
    rated.execute(evaluation)
    rated.work()
    assert rated.health("worker")["status"] == "ok"
