"""The realtime model's throughput, freshness and size."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np

from bench.harness import (
    Log,
    as_events,
    configure,
    latencies,
    percentiles,
    read_log,
    scratch_database,
    timed,
    upsert_items,
)
from pgreel.database import Connection, fetch_value, open_connection

BATCH = 5000
HEAVY_USERS, HEAVY_VIEWS = 5, 3000
SIMILAR = "SELECT * FROM reel.similar_items(%s, 10, 'realtime')"
RECOMMEND = "SELECT * FROM reel.recommend(%s, 10, 'realtime')"

PEER_TABLES = """
    CREATE TABLE peer_views (viewer integer, item integer, PRIMARY KEY (viewer, item));
    CREATE TABLE peer_pairs (low integer, high integer, n integer, PRIMARY KEY (low, high))"""
PEER_UPSERT = """
    WITH new AS (
        INSERT INTO peer_views SELECT * FROM unnest(%s::integer[], %s::integer[])
        ON CONFLICT DO NOTHING RETURNING *)
    INSERT INTO peer_pairs AS p
    SELECT least(new.item, other.item), greatest(new.item, other.item), count(*)
    FROM new, LATERAL (
        SELECT item FROM peer_views WHERE viewer = new.viewer UNION ALL SELECT new.item) other
    GROUP BY 1, 2
    ON CONFLICT (low, high) DO UPDATE SET n = p.n + excluded.n"""


def with_heavy_users(log: Log) -> Log:
    copied = np.random.default_rng(0).choice(len(log), HEAVY_USERS * HEAVY_VIEWS, replace=False)
    extra = log[copied]
    extra[:, 0] = log[:, 0].max() + 1 + np.arange(len(extra)) % HEAVY_USERS
    both = np.concatenate([log, extra])
    return both[np.argsort(both[:, 2], kind="stable")]


def record_and_tick(connection: Connection, views: Log) -> tuple[float, float]:
    return (
        timed(connection.execute, "SELECT reel.record_events(%s)", [as_events(views)]),
        timed(connection.execute, "CALL reel.tick(to_timestamp(%s))", [int(views[-1, 2])]),
    )


def upsert_pairs(connection: Connection, views: Log) -> float:
    columns = ["{" + ",".join(map(str, views[:, column].tolist())) + "}" for column in (0, 1)]
    return timed(connection.execute, PEER_UPSERT, columns)


def throughput(events: Path, peer: bool = True, freshness_rate: int = 2000) -> None:
    """Events recorded and ticked, beside bare pair upserts; then freshness under the worker."""
    plain = read_log(events)
    log = with_heavy_users(plain)
    lifetime = int(log[-1, 2] - log[0, 2]) // 2  # so the second half expires as fast as it adds
    with scratch_database() as url, open_connection(url) as connection:
        upsert_items(
            connection, [{"item_id": i, "kind": "clip"} for i in range(log[:, 1].max() + 1)]
        )
        configure(connection, "realtime", feedback_lifetime=f"{lifetime} seconds")
        connection.execute(PEER_TABLES)
        for fifth in np.array_split(log, 5):
            seconds, peer_views = np.zeros(3), 0
            for start in range(0, len(fifth), BATCH):
                batch = fifth[start : start + BATCH]
                seconds[:2] += record_and_tick(connection, batch)
                if peer:  # it has no cap, so it is spared the heavy users
                    batch = batch[batch[:, 0] <= plain[:, 0].max()]
                    seconds[2] += upsert_pairs(connection, batch)
                    peer_views += len(batch)
            rate = len(fifth) / seconds[:2].sum()
            recording, ticking = seconds[:2] / len(fifth) * 1e6
            line = f"{rate:,.0f} events/s ({recording:.0f} µs to record, {ticking:.0f} to tick)"
            if peer:
                peer_rate = peer_views / seconds[2]
                line += f"; bare upserts {peer_rate:,.0f} events/s; ratio {rate / peer_rate:.2f}"
            print(line, flush=True)
        if freshness_rate:
            delays = freshness(url, log, lifetime, freshness_rate)
            print(f"from event to similar item at {freshness_rate} events/s: {percentiles(delays)}")


def freshness(url: str, log: Log, lifetime: int, rate: int) -> list[float]:
    """While the log's end is sent again by new users, a probe views two new clips, 200 times."""
    stop = threading.Event()
    replay = log[-90 * rate :] + np.array([log[:, 0].max() + 1, 0, 0])

    def load() -> None:
        with open_connection(url) as writer:
            began = time.monotonic()
            for tenth, batch in enumerate(np.array_split(replay, 900)):
                batch[:, 2] = time.time()
                writer.execute("SELECT reel.record_events(%s)", [as_events(batch)])
                if stop.wait(began + (tenth + 1) / 10 - time.monotonic()):
                    return

    with open_connection(url) as connection:
        # The old feedback stays, and goes on expiring at the pace of its own day.
        age = int(time.time() - log[-1, 2])
        configure(connection, "realtime", feedback_lifetime=f"{age + lifetime} seconds")
        upsert_items(connection, [{"item_id": f"probe{n}", "kind": "clip"} for n in range(400)])
        connection.execute("CALL reel.tick()")
        loader = threading.Thread(target=load)
        with subprocess.Popen([sys.executable, "-m", "pgreel", "worker", "--db", url]) as worker:
            loader.start()
            try:
                time.sleep(3)
                pauses = np.random.default_rng(0).uniform(0, 0.2, 200)
                return [probe(connection, 2 * n, pause) for n, pause in enumerate(pauses)]
            finally:
                stop.set()
                loader.join()
                worker.terminate()


def probe(connection: Connection, number: int, pause: float) -> float:
    time.sleep(pause)
    began, first, second = time.perf_counter(), f"probe{number}", f"probe{number + 1}"
    views = [{"user_id": first, "item_id": item, "at": time.time()} for item in (first, second)]
    connection.execute("SELECT reel.record_events(%s)", [json.dumps(views)])
    while not fetch_value(connection, SIMILAR + " WHERE source = 'realtime'", first):
        time.sleep(0.02)
    return time.perf_counter() - began


def million(size: int = 1_000_000) -> None:
    """Lookups and disk for so many items and users. Each tenth user also watches one hit."""
    chance = np.random.default_rng(0)
    users = np.arange(size)
    skewed = (size * chance.random(size) ** 4).astype(np.int64)
    viewers = np.concatenate([users, users, users[::10]])
    items = np.concatenate([users, skewed, np.zeros(len(users[::10]), np.int64)])
    order = np.argsort(viewers + chance.uniform(0, 50_000, len(viewers)))
    times = np.linspace(time.time() - 3600, time.time(), len(order)).astype(np.int64)
    log = np.column_stack([viewers[order], items[order], times])
    with scratch_database() as url, open_connection(url) as connection:
        configure(connection, "realtime", kinds=["movie"])  # the kind of an uncatalogued item
        batches = np.array_split(log, len(log) // BATCH)
        seconds = sum(sum(record_and_tick(connection, batch)) for batch in batches)
        print(f"{len(log):,} views of {size:,} items and users: {len(log) / seconds:,.0f} events/s")
        sample = chance.integers(0, size, 2000)
        partners = fetch_value(
            connection,
            """SELECT count(*) FROM reel_core.live_items i, reel_core.partners(i, NULL)
               WHERE i.item_key = (SELECT item_key FROM reel_core.items WHERE item_id = '0')""",
        )
        for label, query, subjects in [
            ("similar_items, any item", SIMILAR, sample),
            ("similar_items, items by their audience", SIMILAR, skewed[:2000]),
            (f"similar_items, the hit with {partners:,} partners", SIMILAR, sample * 0),
            ("recommend, any user", RECOMMEND, sample),
            ("recommend, a viewer of the hit", RECOMMEND, sample // 10 * 10),
        ]:
            print(f"{label}: {percentiles(latencies(connection, query, subjects))}")
        model = fetch_value(
            connection,
            """SELECT pg_size_pretty(sum(pg_total_relation_size('reel_core.' || name)))
               FROM unnest('{feedback, pairs, live_items, shortlists}'::text[]) name""",
        )
        whole = fetch_value(
            connection, "SELECT pg_size_pretty(pg_database_size(current_database()))"
        )
        print(f"on disk: {model} for the model, {whole} with events, items and profiles")
