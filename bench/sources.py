"""Following an attached table of simulated sessions."""

import random
import statistics
import subprocess
import sys
import time

from bench.harness import Row, percentiles, scratch_database, timed
from pgreel.database import Connection, fetch_value, open_connection

SMALL, TITLES, SESSIONS_OF_A_USER, PROBES = 10_000, 5000, 20, 300
TABLES = f"""
    CREATE TABLE titles AS
    SELECT n AS item_id, 100 AS runtime_minutes FROM generate_series(0, {TITLES}) n;
    CREATE TABLE sessions (id bigserial PRIMARY KEY, user_id integer, item_id integer,
        at timestamptz DEFAULT now(), seconds integer, updated_at timestamptz DEFAULT now())"""
FILL = f"""
    INSERT INTO sessions (user_id, item_id, at, seconds, updated_at)
    SELECT random() * %(rows)s / {SESSIONS_OF_A_USER}, {TITLES} * random() ^ 3, at, 6000, at
    FROM (SELECT now() - interval '180 days' * n / %(rows)s AS at
          FROM generate_series(%(rows)s, 1, -1) n) times"""
PLAY = "INSERT INTO sessions (user_id, item_id, seconds) VALUES (%s, %s, 1200)"
GROW = """UPDATE sessions SET seconds = seconds + 10, updated_at = now()
          WHERE id > (SELECT max(id) - 20 FROM sessions)"""
SCAN = "SELECT count(*), max(user_id), max(item_id), max(at), max(seconds) FROM sessions"


def sources(rows: int = 10_000_000) -> None:
    """Attaching, idle ticks, full comparisons and freshness, with 10,000 sessions and with many."""
    for size in SMALL, rows:
        with scratch_database() as url, open_connection(url) as connection:
            connection.execute(TABLES)
            connection.execute(FILL, {"rows": size})
            connection.execute("CREATE INDEX ON sessions (updated_at)")
            connection.execute("VACUUM ANALYZE")
            connection.execute("SELECT reel.attach('titles', records => 'items')")
            attach = "SELECT reel.attach('sessions', changed => 'updated_at')"
            attaching = timed(connection.execute, attach)
            rating = timed(connection.execute, "CALL reel.tick()")
            connection.execute("VACUUM ANALYZE")
            noted = fetch_value(
                connection, "SELECT pg_total_relation_size('reel_core.source_rows')"
            )
            print(
                f"{size:,} sessions: attached in {attaching:.1f} s, rated in {rating:.1f} s; "
                f"{noted / (size + TITLES):.0f} bytes noted of each"
            )
            idle = [timed(connection.execute, "CALL reel.tick()") for _ in range(500)]
            print(f"an idle tick: {percentiles(idle)}", flush=True)
            _comparisons(connection, size)
            print(f"from a new row to the list: {percentiles(_freshness(connection, url, size))}")


def _comparisons(connection: Connection, size: int) -> None:
    def median(statement: str) -> float:
        return statistics.median(timed(connection.execute, statement) for _ in range(3))

    sync, scan = "CALL reel.sync('sessions')", median(SCAN)
    print(Row("a full comparison", median(sync), "a plain scan", scan))
    connection.execute("DELETE FROM sessions WHERE id %% %s = 0", [size // 1000])
    print(Row("after 1,000 deletes", timed(connection.execute, sync), "a plain scan", scan))


def _freshness(connection: Connection, url: str, size: int) -> list[float]:
    """With the worker running, while the 20 newest sessions keep growing."""
    chance, delays = random.Random(0), []
    shown = "SELECT EXISTS (SELECT FROM reel.continue_watching(%s) WHERE item_id = %s)"
    connection.execute("CALL reel.unschedule()")
    with subprocess.Popen([sys.executable, "-m", "pgreel", "worker", "--db", url]) as worker:
        try:
            time.sleep(3)
            for number in range(PROBES):
                time.sleep(chance.uniform(0, 0.1))
                probe = str(size + number), str(number)
                connection.execute(GROW)
                connection.execute(PLAY, probe)
                began = time.perf_counter()
                while not fetch_value(connection, shown, *probe):
                    time.sleep(0.01)
                delays.append(time.perf_counter() - began)
        finally:
            worker.terminate()
    return delays
