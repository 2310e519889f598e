import psycopg
import pytest
from psycopg_pool import ConnectionPool
from support.http import fetch
from support.processes import serving
from support.reel import event, ids, views

from pgreel.app.impressions import ImpressionLog
from pgreel.keys import Scope, create_key


@pytest.fixture(autouse=True)
def built(reel):
    reel.upsert(*({"item_id": name, "runtime_minutes": 90} for name in "abcd"))
    reel.record(*views({"ann": "a b c", "bob": "a"}))
    reel.refresh()


def test_each_served_list_is_logged_with_its_rows_positions_versions_and_arm(reel, client):
    reel.execute("""SELECT reel.start_experiment('x',
        '[{"name": "one", "share": 0.5}, {"name": "two", "share": 0.5}]')""")
    reel.record(event("bob", "d", seconds=600))
    listed = client.get("/v1/recommendations?user_id=bob").json
    home = client.get("/v1/home?user_id=bob").json
    client.get("/v1/similar?item_id=a&n=1")
    client.application.extensions["impressions"].flush()

    query = "SELECT * FROM reel.impressions WHERE request_id = %s ORDER BY row_rank, position"
    logged = reel.rows(query, listed["request_id"])
    assert ids(logged) == ids(listed["items"]) == ["b", "c"]
    assert {(r["row_name"], r["source"], r["version"], r["arm"]) for r in logged} == {
        (
            "recommendations",
            "item_knn",
            reel.version("item_knn"),
            reel.value("SELECT reel.arm('bob')"),
        )
    }
    assert [(r["row_name"], r["position"]) for r in reel.rows(query, home["request_id"])] == [
        ("continue_watching", 1),
        ("top_picks", 1),
        ("top_picks", 2),
    ]
    assert reel.count("reel.impressions WHERE user_id IS NULL AND row_name = 'similar'") == 1
    assert reel.value("SELECT sum(recommendations) FROM reel.daily_use") == 3


def test_a_list_that_waits_in_the_api_does_not_outlive_an_erasure(reel, client):
    client.get("/v1/recommendations?user_id=bob")
    reel.forget("bob")
    client.application.extensions["impressions"].flush()
    assert reel.count("reel.impressions") == 0


def test_shutdown_flushes(reel):
    key = create_key(reel.connection, "k", Scope.READ)
    with serving("serve", "--db", reel.url, "--workers", 2) as (_, address):
        for _ in range(20):
            fetch(f"{address}/v1/recommendations?user_id=bob", key)
    assert reel.value("SELECT count(DISTINCT request_id) FROM reel.impressions") == 20


def test_with_the_database_away_the_log_is_bounded_and_counts_what_it_drops(reel):
    note = reel.value("SELECT reel_core.serving_note('bob', 'auto')::text")
    with ConnectionPool(reel.url, min_size=1, max_size=1, timeout=0.1, open=True) as pool:
        pool.wait()
        log = ImpressionLog(pool, room=3000)
        with pool.connection():
            for number in range(50):
                log.add("bob", "r", note, f'{{"request_id": "{number}", "items": []}}')
            log.flush()
            assert reel.count("reel_core.impressions") == 0
        log.close()
    kept = reel.count("reel_core.impressions")
    assert 5 < kept < 20
    assert reel.health("impressions")["detail"].startswith(f"{50 - kept} served lists")


def test_sql_callers_log_theirs(reel):
    request = reel.value("""
        SELECT reel.log_impressions('bob', array_agg(item_id), array_agg(source))
        FROM reel.recommend('bob', 2)""")
    assert ids(reel.rows("SELECT * FROM reel.impressions WHERE request_id = %s", request)) == [
        "b",
        "c",
    ]
    for _ in range(2):
        reel.value(
            "SELECT reel.log_impressions('bob', '{d}', NULL, 'more', request_id => %s)", request
        )
    assert reel.count("reel.impressions WHERE row_rank = 2") == reel.count("reel.daily_use") == 1
    with pytest.raises(psycopg.errors.InvalidParameterValue, match='unknown item "z"'):
        reel.execute("SELECT reel.log_impressions('bob', '{a, z}')")
