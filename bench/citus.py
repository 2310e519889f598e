"""A Citus cluster beside one node without PL/Python, since workers compute in plain SQL."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from bench import batch
from bench.api import sample_users
from bench.harness import Row, configure, latencies, scratch_database, timed
from bench.suite import describe_items
from pgreel.batch.loaders.load import load_file
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.database import Connection, fetch_value, open_connection
from pgreel.install import install
from pgreel.uninstall import uninstall

MODELS = ["item_knn", "svd", "lsa"]
LISTS = """SELECT user_id, md5(item_keys::text) FROM reel_core.top_lists
           WHERE version = (SELECT version FROM reel.models WHERE model = %s)"""
RECORD = """SELECT reel.record_events(jsonb_agg(jsonb_build_object(
                'user_id', user_id, 'item_id', %s::text, 'at', now())))
            FROM unnest(%s::text[]) user_id"""


def citus(url: str, events: Path, shards: int = 4) -> None:
    """URL names, as a superuser, an empty database of a coordinator on this machine."""
    with scratch_database() as alone, open_connection(url) as coordinator:
        if fetch_value(coordinator, "SELECT to_regnamespace('reel_core')"):
            raise SystemExit("That database has pgreel already.")
        install(url)
        try:
            coordinator.execute("CALL reel.distribute(%s::integer)", [shards])
            theirs, lists = _measure(alone, events)
            ours, sharded_lists = _measure(url, events)
        finally:
            uninstall(coordinator)
    for work, seconds in ours.items():
        print(Row(work, seconds, "one node", theirs[work]))
    for model in MODELS:
        print(f"{model}: {len(lists[model] & sharded_lists[model])} of {len(lists[model])} alike")


def _measure(url: str, events: Path) -> tuple[dict[str, float], dict[str, set[object]]]:
    with open_connection(url) as connection:
        configure(connection, "operator", fast_path=False)
        seconds = dict(_building(connection, url, events))
        lists: dict[str, set[object]] = {m: set(connection.execute(LISTS, [m])) for m in MODELS}
        return seconds | dict(_serving(connection)) | dict(_looking_back(connection)), lists


def _building(connection: Connection, url: str, events: Path) -> Iterator[tuple[str, float]]:
    yield "load and rate", timed(load_file, connection, events, LoadOptions(Kind.EVENTS))
    describe_items(connection)
    connection.execute("VACUUM ANALYZE")
    for model in MODELS:
        steps, _ = batch.refresh(url, model)
        if model == "item_knn":
            yield "counting for the charts", steps["popular_build"] + steps["trending_build"]
            yield "counting for item_knn", steps["item_knn_build"]
        yield f"scoring {model}", steps.get("fill_lists") or steps["fill_lists_on_shards"]


def _serving(connection: Connection) -> Iterator[tuple[str, float]]:
    users = sample_users(connection, 500)
    item = fetch_value(connection, "SELECT item_id FROM reel.long_tail WHERE rank = 100")

    def median(call: str) -> float:
        latencies(connection, f"SELECT * FROM {call}", users[:20])
        return statistics.median(latencies(connection, f"SELECT * FROM {call}", users))

    yield "recommend", median("reel.recommend(%s, 10, 'item_knn')")
    yield "home", median("reel.home(%s)")
    yield "recording 500 events", timed(connection.execute, RECORD, [item, users])
    yield "recommend, just changed", median("reel.recommend(%s, 10, 'item_knn')")
    one_user = "SELECT * FROM reel.ratings WHERE user_id = %s"
    yield "one user's reel.ratings meanwhile", timed(connection.execute, one_user, users[:1])
    yield "their tick", timed(connection.execute, "CALL reel.tick()")


def _looking_back(connection: Connection) -> Iterator[tuple[str, float]]:
    first_month = "SELECT min(at) + interval '30 days' FROM reel_core.events"
    until = fetch_value(connection, first_month)
    report = "SELECT * FROM reel.empirical_recall(NULL, %s)"
    yield "empirical_recall of a month", timed(connection.execute, report, [until])
    age = fetch_value(connection, "SELECT (now() - %s)::text", until)
    configure(connection, "operator", event_retention=age)
    yield "trimming that month", timed(connection.execute, "CALL reel.upkeep()")
