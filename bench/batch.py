"""Loading and building, each beside its peer."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from bench import peers
from bench.harness import PrivateMemory, Row, configure, timed
from pgreel.batch.driver import drive
from pgreel.batch.loaders.load import load_file
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.database import Connection, fetch_value, open_connection

START = "SELECT reel_core.start_run(('refresh', %s, now(), '{}'), true, NULL)"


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
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(refresh(url, "item_knn"))
        connection.execute("CHECKPOINT")
        theirs.append(peers.implicit_pipeline(connection))
    own = {step: statistics.median(steps[step] for steps, _ in ours) for step in ours[0][0]}
    peer = {step: statistics.median(times[step] for times in theirs) for step in theirs[0]}
    peak, build = max(megabytes for _, megabytes in ours), own["item_knn_build"]
    for copy in "text", "binary":
        around = peer[f"{copy} out"] + peer["fit"]
        name = f"implicit, with {copy} COPY"
        yield Row("neighbours, PL/Python", build, name, around + peer[f"{copy} neighbours in"])
        pipeline = around + peer["recommend"] + peer[f"{copy} lists in"]
        yield Row("the whole refresh", own["whole"], name, pipeline, peak)
    yield Row("neighbours, PL/Python", build, "implicit's fit alone", peer["fit"])
    yield Row("top 50 for all, written", own["fill_lists"], "implicit's top 20", peer["recommend"])


def plain_sql(url: str) -> Iterator[Row]:
    with open_connection(url) as connection, connection.transaction(force_rollback=True):
        configure(connection, "operator", fast_path=False)
        memory = PrivateMemory(connection.info.backend_pid)
        version = fetch_value(
            connection,
            """INSERT INTO reel_core.versions (model, params, run_id, as_of)
               VALUES ('item_knn', reel_core.params('item_knn'), 0, now()) RETURNING version""",
        )
        own = timed(connection.execute, "SELECT reel_core.item_knn_build(%s, NULL)", [version])
        peak = memory.stop()
        yield Row("neighbours, SQL", own, "a self-join", timed(peers.self_join, connection), peak)


def svd(connection: Connection, url: str) -> Iterator[Row]:
    steps, _ = refresh(url, "svd")
    yield Row("svd, table to table", steps["factorise"], "svds in memory", peers.svds(connection))
