"""What an operator would do without pgreel: COPY out, a library, COPY back."""

import gzip
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import similaripy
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


def svds(connection: Connection) -> float:
    ratings = _copy_out(connection)
    return timed(scipy.sparse.linalg.svds, ratings * 1.5, 50)


def implicit_round_trip(connection: Connection) -> None:
    ratings = _copy_out(connection)
    model, users = CosineRecommender(K=100, num_threads=2), np.arange(ratings.shape[0])
    with warnings.catch_warnings(action="ignore"):
        model.fit(ratings, False)
    items, scores = model.recommend(users, ratings, N=20)
    neighbours = model.similarity.tocoo()
    _copy_in(connection, neighbours.row, neighbours.col, neighbours.data)
    _copy_in(connection, np.repeat(users, 20), items.ravel(), scores.ravel().clip(-1, 1e9))


def similaripy_round_trip(connection: Connection) -> None:
    ratings = _copy_out(connection).astype(np.float32)
    options = {"verbose": False, "num_threads": 2}
    neighbours = similaripy.cosine(ratings.T, k=100, shrink=10, **options).tocoo()
    lists = similaripy.dot_product(ratings, neighbours.T, k=20, filter_cols=ratings, **options)
    for table in neighbours, lists.tocoo():
        _copy_in(connection, table.row, table.col, table.data)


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


def _copy_out(connection: Connection) -> Any:
    output = _psql(connection, "COPY peer_ratings TO STDOUT (FORMAT binary)")
    body = memoryview(output)[len(BINARY_HEADER) : -len(BINARY_TRAILER)]
    rows = np.frombuffer(body, _row_type(">i4", ">i4"))
    users, items = rows["cell0"].astype(np.int32), rows["cell1"].astype(np.int32)
    return scipy.sparse.csr_matrix((np.ones(len(users)), (users, items)))


def _copy_in(connection: Connection, *columns: NDArray[Any]) -> None:
    connection.execute("""DROP TABLE IF EXISTS peer_results;
                          CREATE TABLE peer_results (subject integer, item integer, score real)""")
    rows = np.empty(len(columns[0]), _row_type(">i4", ">i4", ">f4"))
    rows["cells"] = len(columns)
    for number, column in enumerate(columns):
        rows[f"length{number}"], rows[f"cell{number}"] = 4, column
    content = BINARY_HEADER + rows.tobytes() + BINARY_TRAILER
    _psql(connection, "COPY peer_results FROM STDIN (FORMAT binary)", content)
    connection.execute("CREATE INDEX ON peer_results (subject)")
