"""What an operator would do without pgreel: COPY out, implicit, COPY back."""

import subprocess
import warnings
from typing import Any

import numpy as np
import scipy.sparse
from implicit.nearest_neighbours import CosineRecommender
from numpy.typing import NDArray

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


def neighbours_by_implicit(connection: Connection, k: int, threads: int) -> None:
    ratings = _copy_out(connection)
    model = CosineRecommender(K=k, num_threads=threads)
    with warnings.catch_warnings(action="ignore"):
        model.fit(ratings, show_progress=False)
    similarity = model.similarity.tocoo()
    connection.execute("""DROP TABLE IF EXISTS peer_neighbours;
                          CREATE TABLE peer_neighbours (item integer, other integer, score real)""")
    _copy_in(connection, "peer_neighbours", similarity.row, similarity.col, similarity.data)
    connection.execute("CREATE INDEX ON peer_neighbours (item)")


def _row_type(*cells: str) -> np.dtype[Any]:
    """A row of binary COPY: the number of cells, then each after its length."""
    fields = [
        (f"{part}{n}", kind)
        for n, cell in enumerate(cells)
        for part, kind in (("length", ">i4"), ("cell", cell))
    ]
    return np.dtype([("cells", ">i2"), *fields])


def _copy_out(connection: Connection) -> Any:
    """Through psql, which takes COPY's rows several times faster than a Python loop."""
    statement = "COPY peer_ratings TO STDOUT (FORMAT binary)"
    info = connection.info
    target = ["-h", info.host, "-p", str(info.port), "-U", info.user, info.dbname]
    output = subprocess.check_output([find_binaries() / "psql", "-Xc", statement, *target])
    body = memoryview(output)[len(BINARY_HEADER) : -len(BINARY_TRAILER)]
    rows = np.frombuffer(body, _row_type(">i4", ">i4"))
    users, items = rows["cell0"].astype(np.int32), rows["cell1"].astype(np.int32)
    return scipy.sparse.csr_matrix((np.ones(len(rows)), (users, items)))


def _copy_in(connection: Connection, table: str, *columns: NDArray[Any]) -> None:
    rows = np.empty(len(columns[0]), _row_type(">i4", ">i4", ">f4"))
    rows["cells"] = len(columns)
    for number, column in enumerate(columns):
        rows[f"length{number}"], rows[f"cell{number}"] = 4, column
    with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
        copy.write(BINARY_HEADER + rows.tobytes() + BINARY_TRAILER)
