"""item_knn's build beside implicit."""

import re
import statistics
import time
from pathlib import Path

from bench import peers
from bench.harness import scratch_database
from pgreel.batch.files.options import Kind, LoadOptions
from pgreel.batch.load import load_file
from pgreel.database import fetch_value, open_connection


def refresh_once(url: str) -> tuple[float, float, float]:
    """Seconds for the neighbours and for the whole refresh, and its peak memory in MB."""
    # A new backend, as pg_cron would give it: it imports numpy anew, and its peak is this run's.
    with open_connection(url) as connection:
        began = time.perf_counter()
        connection.execute("CALL reel.refresh('item_knn')")
        whole = time.perf_counter() - began
        engine = fetch_value(connection, "SELECT engine FROM reel.models WHERE model = 'item_knn'")
        if engine != "plpython":
            raise SystemExit("This server has no PL/Python with numpy and scipy.")
        neighbours = fetch_value(
            connection,
            """SELECT date_part('epoch', took) FROM reel_core.steps
               WHERE routine = 'item_knn_build' ORDER BY run_id DESC LIMIT 1""",
        )
        status = Path(f"/proc/{connection.info.backend_pid}/status").read_text()
    return neighbours, whole, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def neighbours(events: Path, rounds: int = 3) -> None:
    """Item neighbours beside implicit, for any file that `pgreel load events` takes."""
    with scratch_database() as url, open_connection(url) as connection:
        report = load_file(connection, events, LoadOptions(Kind.EVENTS))
        version = connection.info.parameter_status("server_version")
        print(f"{report.stored:,} events, PostgreSQL {version}, median of {rounds} rounds")
        peers.prepare(connection)
        ours, theirs = [], []
        for _ in range(rounds):
            connection.execute("CHECKPOINT")
            ours.append(refresh_once(url))
            connection.execute("CHECKPOINT")
            began = time.perf_counter()
            peers.neighbours_by_implicit(connection, k=100, threads=2)
            theirs.append(time.perf_counter() - began)
    neighbours, whole, peaks = zip(*ours, strict=True)
    own, peer = statistics.median(neighbours), statistics.median(theirs)
    print(f"neighbours, PL/Python, table to table: {own:.2f} s")
    print(f"COPY out + implicit + COPY back:       {peer:.2f} s")
    print(f"pgreel is {peer / own:.2f} times as fast")
    print(f"the whole refresh: {statistics.median(whole):.1f} s, at most {max(peaks):.0f} MB")
