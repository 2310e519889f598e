"""The comparisons of docs/figures.md, in one run."""

from collections.abc import Iterable
from pathlib import Path

from bench import api, batch, peers
from bench.harness import (
    Row,
    latencies,
    percentiles,
    scratch_database,
    simulated_content,
    upsert_items,
)
from pgreel.database import Connection, fetch_value, open_connection

TEN_TIMES = """
    INSERT INTO reel_core.profiles
    SELECT user_id || '/' || copy, revision, last_event_at, item_keys, ratings, slots, rated_at,
        liked
    FROM reel_core.profiles, generate_series(1, 9) copy ORDER BY 1"""


def _print(rows: Iterable[Row]) -> None:
    for row in rows:
        print(row, flush=True)


def compare(
    events: list[Path], rounds: int = 3, sql: bool = False, ten_times: bool = False
) -> None:
    """pgreel beside its peers, for each CSV of user_id and item_id, in a database of its own."""
    for path in events:
        with scratch_database() as url, open_connection(url) as connection:
            print(f"{path.name}, PostgreSQL {connection.info.parameter_status('server_version')}")
            _print(batch.loading(connection, path))
            peers.prepare(connection)
            _print(batch.item_knn(connection, url, rounds))
            _print(batch.auto(connection, url))
            connection.execute("VACUUM ANALYZE")
            _print(api.throughput(connection, url))
            api.report_latency(connection, url)
            _print(batch.svd(connection, url))
            describe_items(connection)
            batch.refresh(url, "ease", "lsa", "auto")
            _print(api.changed_profiles(connection))
            if sql:
                _print(batch.plain_sql(connection, url))
            if ten_times:
                _grow(url)


def describe_items(connection: Connection) -> None:
    """lsa needs content, and the logs have none. Old titles do not count as new releases."""
    items = []
    for item_id in fetch_value(connection, "SELECT array_agg(item_id) FROM reel.items"):
        genre, actor, synopsis = simulated_content(item_id)
        content = {"genres": [genre], "actors": [actor], "synopsis": synopsis}
        items.append({"item_id": item_id, "available_from": "2000-01-01T00:00Z"} | content)
    upsert_items(connection, items)


def _grow(url: str) -> None:
    """Each household's ratings are copied nine times; their events play no part in a build."""
    for statement in "SELECT", TEN_TIMES:
        with open_connection(url) as connection:
            connection.execute(statement)
            connection.execute("VACUUM ANALYZE reel_core.profiles")
            steps, peak = batch.refresh(url, "item_knn")
            connection.execute("VACUUM ANALYZE reel_core.top_lists")
            users = api.sample_users(connection, 2000)
            times = latencies(connection, api.listing("item_knn"), users)
            count, engine, size = fetch_value(
                connection,
                """SELECT ARRAY[count(*)::text,
                       (SELECT engine FROM reel.models WHERE model = 'item_knn'),
                       pg_size_pretty(pg_total_relation_size('reel_core.profiles'))]
                   FROM reel_core.profiles""",
            )
            print(
                f"{count} households ({size}): refresh {steps['whole']:.0f} s with {engine}, "
                f"peak {peak:.0f} MB; recommend {percentiles(times)}",
                flush=True,
            )
