"""Loading and building, each beside its peer."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import peers
from bench.harness import PrivateMemory, Row, configure, timed
from pgreel.batch.driver import drive
from pgreel.batch.loaders.load import load_file
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.database import Connection, fetch_value, open_connection

START = "SELECT reel_core.start_run(('refresh', %s, now(), '{}'), true, NULL)"
PEERS = {"similaripy": peers.similaripy_round_trip, "implicit": peers.implicit_round_trip}


def refresh(url: str, *models: str) -> tuple[dict[str, float], float]:
    """Seconds for each step and the `whole`, and the backend's peak memory. The backend is new, as
    pg_cron's would be, so it imports numpy anew."""
    with open_connection(url) as connection:
        connection.execute("CHECKPOINT")
        memory = PrivateMemory(connection.info.backend_pid)
        run_id = fetch_value(connection, START, list(models))
        whole = timed(drive, connection, run_id)
        steps = connection.execute(
            """SELECT routine, sum(date_part('epoch', took)) FROM reel_core.steps
               WHERE run_id = %s GROUP BY routine""",
            [run_id],
        )
        return dict(steps.fetchall()) | {"whole": whole}, memory.stop()


def loading(connection: Connection, events: Path) -> Iterator[Row]:
    memory = PrivateMemory(connection.info.backend_pid)
    own = timed(load_file, connection, events, LoadOptions(Kind.EVENTS))
    peak = memory.stop()
    connection.execute("CHECKPOINT")
    yield Row("load and rate", own, "COPY", timed(peers.copy_in_file, connection, events), peak)


def item_knn(connection: Connection, url: str, rounds: int) -> Iterator[Row]:
    if obstacle := fetch_value(connection, "SELECT reel_core.fast_path_obstacle()"):
        raise SystemExit(f"There is no fast path: {obstacle}")
    refresh(url, "item_knn")  # Numba compiles once on each server
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(refresh(url, "item_knn"))
        theirs.append([round_trip(connection, peer) for peer in PEERS.values()])
    whole = statistics.median(steps["whole"] for steps, _ in ours)
    peak = max(megabytes for _, megabytes in ours)
    for name, seconds in zip(PEERS, zip(*theirs, strict=True), strict=True):
        yield Row("refresh of item_knn", whole, name, statistics.median(seconds), peak)


def round_trip(connection: Connection, peer: Callable[[Connection], None]) -> float:
    connection.execute("CHECKPOINT")
    return timed(peer, connection)


def auto(connection: Connection, url: str) -> Iterator[Row]:
    """With no worker. The first refresh tunes, and the next does not."""
    configure(connection, "operator", worker=False)
    for name in "first", "nightly":
        steps, peak = refresh(url, "auto")
        peer = round_trip(connection, peers.similaripy_round_trip)
        yield Row(f"{name} refresh of auto", steps["whole"], "similaripy", peer, peak)


def plain_sql(connection: Connection, url: str) -> Iterator[Row]:
    configure(connection, "operator", fast_path=False)
    for model in "item_knn", "auto":
        steps, peak = refresh(url, model)
        peer = round_trip(connection, peers.similaripy_round_trip)
        yield Row(f"refresh of {model} in plain SQL", steps["whole"], "similaripy", peer, peak)
    configure(connection, "operator", fast_path=True)


def svd(connection: Connection, url: str) -> Iterator[Row]:
    steps, _ = refresh(url, "svd")
    yield Row("svd, table to table", steps["factorise"], "svds in memory", peers.svds(connection))
