"""These install pgreel in the coordinator that PGREEL_TEST_CITUS_URL names, and remove it again."""

import os

import psycopg
import pytest
from support import samples
from support.reel import Reel, event, ids, pgreel

from pgreel.install import install
from pgreel.uninstall import uninstall


@pytest.fixture
def cluster():
    url = os.environ.get("PGREEL_TEST_CITUS_URL") or pytest.skip("PGREEL_TEST_CITUS_URL is not set")
    with Reel(url) as coordinator:
        assert coordinator.count("pg_namespace WHERE nspname = 'reel'") == 0, "it is in use"
        assert coordinator.count("citus_get_active_worker_nodes()") >= 2
        install(url)
        try:
            yield coordinator
        finally:
            uninstall(coordinator.connection)


def test_without_citus_distribute_says_so(reel):
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="no Citus"):
        reel.execute("CALL reel.distribute()")


def assert_same_lists(cluster, single, models):
    for model in models:
        for number in range(0, 400, 9):
            theirs, ours = (d.recommend(f"u{number}", 10, model) for d in (cluster, single))
            assert ids(theirs) == ids(ours)
            assert [r["score"] for r in theirs] == pytest.approx(
                [r["score"] for r in ours], rel=1e-4
            )
        assert ids(cluster.similar("t1-1", 10, model)) == ids(single.similar("t1-1", 10, model))


def test_a_cluster_gives_the_lists_of_one_node(cluster, reel, fast_path):
    both = cluster, reel
    for database in both:
        samples.tribes(database, 0)
        database.refresh("item_knn")
    for _ in range(2):
        cluster.execute("CALL reel.distribute(4)")
    install(cluster.url)
    assert_same_lists(*both, ["item_knn"])

    for database in both:
        database.configure("item_knn", k=20, max_history=8, recency_half_life="20 days")
        database.record(event("u9", "t2-1"))
        database.forget("u18")
        for model in None, "ease", "svd":
            database.build(model)
        database.record(event("u27", "t5-1"))
        database.tick()
        database.execute("CALL reel.upkeep()")
    assert_same_lists(*both, ["auto", "item_knn", "ease", "svd"])
    for database in both:
        database.record(event("u36", "t5-1"))  # and not folded
    assert_same_lists(*both, ["auto", "item_knn", "svd"])
    assert ids(cluster.screen("home", "u36")) == ids(reel.screen("home", "u36"))
    assert cluster.why("u36", "t1-1") == reel.why("u36", "t1-1")
    assert cluster.value("SELECT reel.export_user('u36')")["events"]
    assert cluster.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "citus"
    assert cluster.count("reel_core.top_lists WHERE user_id = 'u18'") == 0
    assert pgreel("status", "--db", cluster.url).returncode == 0


def test_counting_and_scoring_run_on_the_workers(cluster):
    samples.tribes(cluster, 0)
    cluster.execute("CALL reel.distribute(4)")
    cluster.execute("SET citus.log_remote_commands = on")
    sent = []
    cluster.connection.add_notice_handler(
        lambda n: sent.append((n.message_primary, n.message_detail))
    )
    cluster.refresh("item_knn")
    cluster.execute("RESET citus.log_remote_commands")

    def servers(*words):
        return {where.split()[2] for what, where in sent if all(word in what for word in words)}

    assert len(servers("count(*)", "shard_baskets_", "GROUP BY")) >= 2
    assert len(servers("INSERT INTO reel_core.top_lists_", "FROM reel_core.shard_votes_")) >= 2
    assert not servers("COPY reel_core.top_lists_")
    assert cluster.count("reel_core.top_lists") == 400
