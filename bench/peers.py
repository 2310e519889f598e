"""What an operator would do without pgreel: COPY out, implicit, COPY back."""

import gzip
import io
import subprocess
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from implicit.nearest_neighbours import CosineRecommender
from numpy.typing import NDArray

from bench.harness import timed
from pgreel.database import Connection
from pgreel.embedded.binaries import find_binaries

BINARY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
BINARY_TRAILER = b"\xff\xff"


def prepare(connection: Connection) -> None:
    """The peer gets the easiest source there is: positive ratings as two integer columns."""
    connection.execute("""
        CREATE TABLE peer_ratings AS
        SELECT (dense_rank() OVER (ORDER BY user_id))::integer AS user_key, item_key
        FROM reel_core.profiles, unnest(item_keys, ratings) AS r (item_key, rating)
        WHERE rating >= 3""")
    connection.execute("VACUUM ANALYZE")


def copy_in_file(connection: Connection, events: Path) -> None:
    content = (
        gzip.decompress(events.read_bytes()) if events.suffix == ".gz" else events.read_bytes()
    )
    names = content[: content.index(b"\n")].decode().strip().split(",")
    columns = ", ".join(f"{name} text" for name in names)
    connection.execute(f"CREATE TABLE peer_events ({columns}, PRIMARY KEY (user_id, item_id))")
    _psql(connection, "COPY peer_events FROM STDIN (FORMAT csv, HEADER)", content)


def self_join(connection: Connection) -> None:
    """Counting alone, with no normalising or pruning."""
    with connection.transaction():
        connection.execute("SET LOCAL work_mem = '256MB'")
        connection.execute("""
            SELECT count(*) FROM (
                SELECT count(*) FROM peer_ratings a JOIN peer_ratings b USING (user_key)
                GROUP BY a.item_key, b.item_key) pairs""")


def svds(connection: Connection) -> float:
    ratings = _copy_out(connection, binary=True)
    return timed(scipy.sparse.linalg.svds, ratings * 1.5, 50)


def implicit_pipeline(connection: Connection) -> dict[str, float]:
    """Seconds for each stage. COPY is timed as text, the usual way, and as binary, the fastest."""
    seconds = {"text out": timed(_copy_out, connection, False)}
    began = time.perf_counter()
    ratings = _copy_out(connection, binary=True)
    seconds["binary out"] = time.perf_counter() - began
    model = CosineRecommender(K=100, num_threads=2)
    with warnings.catch_warnings(action="ignore"):
        seconds["fit"] = timed(model.fit, ratings, False)
    users = np.arange(ratings.shape[0])
    began = time.perf_counter()
    items, scores = model.recommend(users, ratings, N=20)
    seconds["recommend"] = time.perf_counter() - began
    similarity = model.similarity.tocoo()
    for name, columns in {
        "neighbours": (similarity.row, similarity.col, similarity.data),
        "lists": (np.repeat(users, 20), items.ravel(), scores.ravel().clip(-1, 1e9)),
    }.items():
        for copy in "text", "binary":
            seconds[f"{copy} {name} in"] = timed(_copy_in, connection, copy == "binary", *columns)
    return seconds


def _row_type(*cells: str) -> np.dtype[Any]:
    """A row of binary COPY: the number of cells, then each after its length."""
    fields = [
        (f"{part}{n}", kind)
        for n, cell in enumerate(cells)
        for part, kind in (("length", ">i4"), ("cell", cell))
    ]
    return np.dtype([("cells", ">i2"), *fields])


def _psql(connection: Connection, statement: str, content: bytes = b"") -> bytes:
    """psql takes COPY's rows several times faster than a Python loop."""
    info = connection.info
    target = ["-h", info.host, "-p", str(info.port), "-U", info.user, info.dbname]
    return subprocess.check_output(
        [find_binaries() / "psql", "-Xc", statement, *target], input=content
    )


def _copy_out(connection: Connection, binary: bool) -> Any:
    output = _psql(
        connection, f"COPY peer_ratings TO STDOUT (FORMAT {'binary' if binary else 'csv'})"
    )
    if binary:
        body = memoryview(output)[len(BINARY_HEADER) : -len(BINARY_TRAILER)]
        rows = np.frombuffer(body, _row_type(">i4", ">i4"))
        users, items = rows["cell0"].astype(np.int32), rows["cell1"].astype(np.int32)
    else:
        users, items = np.loadtxt(io.BytesIO(output), np.int32, delimiter=",", unpack=True)
    return scipy.sparse.csr_matrix((np.ones(len(users)), (users, items)))


def _copy_in(connection: Connection, binary: bool, *columns: NDArray[Any]) -> None:
    connection.execute("""DROP TABLE IF EXISTS peer_results;
                          CREATE TABLE peer_results (subject integer, item integer, score real)""")
    if binary:
        rows = np.empty(len(columns[0]), _row_type(">i4", ">i4", ">f4"))
        rows["cells"] = len(columns)
        for number, column in enumerate(columns):
            rows[f"length{number}"], rows[f"cell{number}"] = 4, column
        content = BINARY_HEADER + rows.tobytes() + BINARY_TRAILER
    else:
        lines = map("{},{},{:.6g}\n".format, *(column.tolist() for column in columns))
        content = "".join(lines).encode()
    _psql(
        connection,
        f"COPY peer_results FROM STDIN (FORMAT {'binary' if binary else 'csv'})",
        content,
    )
    connection.execute("CREATE INDEX ON peer_results (subject)")
