"""What Citus will need of the code, as far as one node can tell."""

import psycopg
import pytest
from support import broadcaster
from support.reel import event

from pgreel.install import install


def names(reel, query):
    return {name for (name,) in reel.execute(query)}


def test_without_citus_distribute_says_so(one_node):
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="no Citus"):
        one_node.execute("CALL reel.distribute()")


def test_no_view_both_reads_a_sharded_table_and_calls_a_routine(one_node):
    query = """SELECT pg_describe_object(classid, objid, 0)
               FROM pg_depend reads JOIN pg_depend calls USING (classid, objid)
               WHERE reads.refobjid IN (SELECT reel_core.sharded_tables())
                   AND calls.refclassid = 'pg_proc'::regclass"""
    assert names(one_node, query) == set()


def test_no_sql_function_is_left_to_read_the_coordinators_empty_tables(one_node):
    naming_one = r"""
        SELECT DISTINCT proname::text FROM pg_proc, (
            SELECT reel_core.sharded_tables() UNION SELECT reel_core.views_over_shards()) s (name)
        WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'sql')
            AND prosrc ~ ('(?<!::)' || name || '\M')"""
    assert "profiles_of" in names(one_node, naming_one)
    one_node.execute("CALL reel_core.adapt_to_shards()")
    assert names(one_node, naming_one) == set()


@pytest.mark.parametrize("items", [60, 700])
def test_the_routines_for_shards_give_the_answers_of_the_plain_ones(one_node, hosted, items):
    hosted.execute("CALL reel_core.adapt_to_shards()")
    for database in one_node, hosted:
        broadcaster.fill(database, items)
        broadcaster.build(database, "2025-02-20T00:00Z")
        broadcaster.move_on(database)
    assert hosted.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "citus"
    expected = broadcaster.answers(one_node)
    assert broadcaster.answers(hosted) == expected
    install(hosted.url)
    assert broadcaster.answers(hosted) == expected


@pytest.mark.one_node
def test_a_lost_worker_means_try_again(reel, client):
    reel.execute("""
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE internal_error; END';
        CREATE TRIGGER lost BEFORE INSERT ON reel_core.events EXECUTE FUNCTION fail();
        CREATE TRIGGER lost BEFORE INSERT ON reel_core.impressions EXECUTE FUNCTION fail()""")
    assert client.post("/v1/events", json=[event("ann", "a")]).status_code == 503
    assert client.get("/v1/recommendations?user_id=ann").status_code == 200
    client.application.extensions["impressions"].flush()
    reel.execute("DROP FUNCTION fail CASCADE")
    client.application.extensions["impressions"].flush()
    assert reel.count("reel_core.impressions") == 1
