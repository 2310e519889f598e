"""On the cluster that PGREEL_TEST_CITUS_URL names. `pytest --citus` runs the other tests there."""

import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from support import broadcaster, samples
from support.reel import Reel, event, ids, pgreel, wait_for

from pgreel.install import install
from pgreel.uninstall import uninstall

ROWS_BY_WORKER = """
    SELECT count(DISTINCT (nodename, nodeport))
    FROM run_command_on_placements(%s, 'SELECT count(*) FROM %%s') WHERE result <> '0'"""


@pytest.mark.parametrize("items", [60, 700])
def test_a_cluster_gives_the_answers_of_one_node(coordinator, one_node, items):
    both = coordinator, one_node
    for database in both:
        broadcaster.fill(database, items)
        broadcaster.build(database)
        database.record(event("u6", "i9"))
    for _ in range(2):
        coordinator.execute("CALL reel.distribute(4)")
    assert broadcaster.answers(coordinator) == broadcaster.answers(one_node)
    for table in "events", "profiles", "live_views", "top_lists":
        assert coordinator.value(ROWS_BY_WORKER, f"reel_core.{table}") >= 2
    assert (
        coordinator.value("SELECT sum(pg_relation_size(t)) FROM reel_core.sharded_tables() t") == 0
    )

    install(coordinator.url)
    for at in None, "2025-02-20T00:00Z":
        for database in both:
            broadcaster.build(database, at)
            broadcaster.move_on(database)
        assert broadcaster.answers(coordinator) == broadcaster.answers(one_node)
    assert coordinator.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "citus"


@pytest.mark.one_node
def test_auto_is_tuned_alike_and_gives_the_lists_of_the_fast_path(distributed, one_node, fast_path):
    for database in distributed, one_node:
        samples.tribes(database, 0)
        database.build()
    for user in (f"u{number}" for number in range(0, 400, 9)):
        assert ids(distributed.recommend(user, 10)) == ids(one_node.recommend(user, 10))
    assert pgreel("status", "--db", distributed.url).returncode == 0


def test_counting_and_scoring_run_on_the_workers(distributed):
    broadcaster.fill(distributed, 60)
    distributed.tick()
    distributed.refresh("svd"), distributed.refresh("lsa")
    sent = []
    distributed.connection.add_notice_handler(
        lambda notice: sent.append((notice.message_primary, notice.message_detail))
    )
    distributed.execute("SET citus.log_remote_commands = on")

    def workers(pattern):
        return {where.split()[2] for what, where in sent if re.search(pattern, what, re.DOTALL)}

    distributed.refresh("item_knn")
    assert len(workers(r"sum\(.* reel_core.shard_baskets_.* GROUP BY")) >= 2
    assert len(workers(r"sum\(.* reel_core.shard_profiles_.* GROUP BY")) >= 2
    assert len(workers(r"INSERT INTO reel_core.top_lists_.* reel_core.shard_votes_")) >= 2
    pulled = r"^issuing SELECT user_id, revision.* reel_core.profiles_"
    assert not workers(pulled)
    distributed.work()
    assert len(workers(r"INSERT INTO reel_core.top_lists_.* reel_core.shard_vectors_")) >= 2
    assert workers(pulled)  # for svd's factorisation
    assert not workers("COPY reel_core.top_lists_")


def test_a_worker_can_be_added_and_pgreel_removed(cluster):
    with cluster.database(cluster.workers[:1]) as url, Reel(url) as reel:
        install(url)
        reel.execute("CALL reel.distribute(4)")
        broadcaster.fill(reel, 60)
        broadcaster.build(reel)
        before = broadcaster.answers(reel)
        with cluster.alone(), Reel(cluster.as_admin(url)) as admin:
            admin.value("SELECT citus_add_node(%s, %s::integer)", *cluster.workers[1])
            admin.value("SELECT rebalance_table_shards(shard_transfer_mode => 'block_writes')")
        assert reel.value(ROWS_BY_WORKER, "reel_core.events") == 2
        broadcaster.build(reel)
        assert broadcaster.answers(reel) == before

        uninstall(reel.connection)
        left = "SELECT count(*) FROM pg_namespace WHERE nspname ~ '^reel'"
        assert reel.value("SELECT max(result) FROM run_command_on_workers(%s)", left) == "0"


def test_a_dump_goes_back_to_one_node(distributed, hosted_url, server, tmp_path):
    broadcaster.fill(distributed, 60)
    broadcaster.build(distributed)
    dump = [server.binaries / "pg_dump", "-Fc", "-n", "reel*", "-f", tmp_path / "d"]
    subprocess.run([*dump, distributed.url], check=True)
    restore = [server.binaries / "pg_restore", "-1", "--no-owner", "--no-acl", "-d", hosted_url]
    subprocess.run([*restore, tmp_path / "d"], check=True)
    install(hosted_url)
    with Reel(hosted_url) as restored:
        assert broadcaster.answers(restored) == broadcaster.answers(distributed)


def test_erasure_waits_for_a_commit_that_a_worker_has_not_finished(cluster, distributed):
    def is_refused():
        try:
            distributed.forget("ann")
        except psycopg.errors.ConnectionFailure as error:
            return "not finished an earlier commit" in str(error)

    host, port = cluster.workers[0]
    with Reel(make_conninfo(distributed.url, host=host, port=port)) as worker:
        worker.execute("BEGIN; PREPARE TRANSACTION 'citus, as if'")
        try:
            wait_for(is_refused)
        finally:
            worker.execute("COMMIT PREPARED 'citus, as if'")
    assert distributed.forget("ann") == 0


@pytest.mark.parametrize("count", [None, 1, 5000])
def test_a_bad_shard_count_changes_nothing(coordinator, count):
    with pytest.raises(psycopg.DataError, match="shard_count"):
        coordinator.execute("CALL reel.distribute(%s::integer)", [count])
    assert not coordinator.value("SELECT reel_core.has_shards()")


def test_a_superuser_who_distributes_and_upgrades_leaves_all_to_the_owner(cluster, coordinator):
    with Reel(cluster.as_admin(coordinator.url)) as admin:
        admin.execute("CALL reel.distribute(2)")
        others = f"""pg_proc WHERE pronamespace::regnamespace::text ~ '^reel'
                     AND proowner <> '{cluster.owner}'::regrole AND proname !~ '^python'"""
        assert admin.count(others) == 0
        install(admin.url)
        assert admin.count(others) == 0
    assert coordinator.record(event("ann", "a"))["stored"] == 1
    assert coordinator.count("reel_pseudonymous.events") == 1


ANALYSTS_QUERIES = [
    "SELECT at::date, count(*) FROM reel.events GROUP BY 1",
    "SELECT user_id, item_id FROM reel.events WHERE at::date = '2025-02-20'",
    "SELECT count(*) FROM reel.events WHERE user_id = 'u3' AND extract(hour FROM at) = 5",
    "SELECT date_trunc('day', rated_at), count(DISTINCT user_id) FROM reel.ratings GROUP BY 1",
    "SELECT to_char(at, 'HH24'), count(*) FROM reel.impressions GROUP BY 1",
    "SELECT at::date, count(*) FROM reel_pseudonymous.events GROUP BY 1",
    "SELECT kind, max(rating) FROM reel.ratings JOIN reel.items USING (item_id) GROUP BY 1",
    """SELECT title, count(*) FROM reel.events e JOIN reel.airings a USING (channel_id)
       WHERE e.at >= a.starts_at AND e.at < a.ends_at GROUP BY 1""",
    """WITH users AS MATERIALIZED (SELECT DISTINCT user_id FROM reel.ratings)
       SELECT user_id, r.item_id FROM users, reel.recommend(user_id) r""",
]


def test_analysts_get_the_same_answers_in_their_own_time_zone(distributed, one_node):
    for database in distributed, one_node:
        broadcaster.fill(database, 60)
        database.refresh("item_knn")
        database.execute("SET timezone = 'Asia/Tokyo'")
    for query in ANALYSTS_QUERIES:
        assert sorted(distributed.execute(query)) == sorted(one_node.execute(query)) != [], query


def test_distributing_under_traffic_loses_nothing(coordinator):
    broadcaster.fill(coordinator, 60)
    coordinator.refresh("item_knn")
    done = threading.Event()

    def repeat(statement):
        with coordinator.another() as client:
            calls = 0
            while not done.wait(0.01):
                client.execute(statement)
                calls += 1
            return calls

    traffic = [
        "SELECT reel.log_impressions('a', array_agg(item_id)) FROM reel.recommend('u1', 1)",
        """SELECT reel.record_events(jsonb_build_array(jsonb_build_object(
               'user_id', 'b', 'item_id', 'i1', 'at', now())))""",
        "SELECT * FROM reel.home('u2')",
        "CALL reel.tick()",
    ]
    with ThreadPoolExecutor(len(traffic)) as pool:
        clients = [pool.submit(repeat, statement) for statement in traffic]
        try:
            wait_for(lambda: coordinator.count("reel.events WHERE user_id = 'b'") > 5)
            coordinator.execute("CALL reel.distribute(4)")
        finally:
            done.set()
    logged, recorded, *_ = [client.result() for client in clients]
    assert coordinator.count("reel.impressions WHERE user_id = 'a'") == logged
    assert coordinator.count("reel.events WHERE user_id = 'b'") == recorded


def test_a_tick_that_waits_for_distributing_between_two_batches_goes_on(coordinator):
    broadcaster.fill(coordinator, 60)
    batch = "SELECT reel_core.update_profiles('a')"
    with coordinator.another() as ticker, ThreadPoolExecutor(1) as pool:
        ticker.execute(batch)
        with coordinator.connection.transaction():
            coordinator.execute("CALL reel.distribute(4)")
            waiting = pool.submit(ticker.value, batch)
            wait_for(lambda: coordinator.count("pg_locks WHERE NOT granted"))
        assert waiting.result() is None


def test_health_names_a_worker_that_is_away(cluster, distributed):
    assert distributed.health("Citus workers")["status"] == "ok"
    host, port = cluster.workers[0]
    name = distributed.connection.info.dbname
    with Reel(make_conninfo(cluster.url, host=host, port=port)) as worker:
        worker.execute("SET citus.enable_ddl_propagation = off")
        worker.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            status = pgreel("status", "--json", "--db", distributed.url, check=False)
        finally:
            worker.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert status.returncode != 0 and f"no answer from {host}:{port}" in status.stdout


def test_citus_tells_no_user_id_to_who_runs_a_report(distributed):
    broadcaster.fill(distributed, 60)
    distributed.record(event("u1", "i3"))
    distributed.execute("SET citus.log_remote_commands = on; SET client_min_messages = debug2")
    for report in "funnel", "empirical_recall":
        assert distributed.rows(f"SELECT * FROM reel.{report}(NULL, '2025-03-03Z')")
    assert "u1" not in str(distributed.notices)
    distributed.recommend("u1")
    assert "u1" in str(distributed.notices)
