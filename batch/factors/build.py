"""One version's matrix coming in, and its arrays going out, in binary."""

import struct
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from psycopg import sql

from pgreel.database import Connection, fetch_rows, fetch_value
from pgreel.errors import PgreelError
from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, Matrix
from pgreel.matrices.packing import unpack

BYTES_PER_ENTRY = 24  # a matrix and one copy of it
BYTES_PER_BLOCK_ENTRY = 32
LARGEST_BLOCK = 2_000_000
SIMILAR_PER_ITEM = 100
ROWS_PER_FETCH = 10_000
ARRAYS_PER_CONVERSION = 500
ELEMENT_OIDS = {"i": 23, "f": 700}


class Build:
    def __init__(self, connection: Connection, version: int) -> None:
        self.connection, self.version = connection, version
        (row,) = fetch_rows(
            connection,
            """SELECT model, params, reel_core.setting('memory_mb')::bigint AS memory_mb
               FROM reel_core.version(%s)""",
            version,
        )
        self.model: str = row["model"]
        self.params: dict[str, Any] = row["params"]
        self._memory_mb: int = row["memory_mb"]
        self.room = self._memory_mb * 2**20
        self._source = sql.SQL("reel_core.{}({})").format(
            sql.Identifier(f"{self.model}_matrix"), version
        )

    def reserve(self, size: int, purpose: str) -> None:
        """Counts memory against the budget before it is taken."""
        if size > self.room:
            needed = self._memory_mb + -(-(size - self.room) // 2**20)
            raise PgreelError(
                f"{self.model} needs about {needed} MB for {purpose}, but memory_mb is "
                f"{self._memory_mb}. Raise the operator's memory_mb, or choose a smaller model."
            )
        self.room -= size

    def read_catalogue(self) -> Catalogue:
        return Catalogue(fetch_value(self.connection, Catalogue.QUERY))

    def read_rows(self, *, may_sample: bool) -> tuple[Array, Lists]:
        """Each row's key, and the rows. Users beyond half the budget are thinned out."""
        count = sql.SQL("SELECT coalesce(sum(cardinality(columns)), 0) FROM {}").format(
            self._source
        )
        size = BYTES_PER_ENTRY * fetch_value(self.connection, count.as_string())
        every = max(1, -(-2 * size // self.room)) if may_sample else 1
        self.reserve(size // every, "its matrix")

        query = sql.SQL(
            """SELECT row_key, cardinality(columns), substr(array_send(columns), 21),
                   coalesce(substr(array_send(entries), 21), '') FROM {}"""
        ).format(self._source)
        keys, sizes, columns, entries = [], [], [], []
        with self.connection.cursor("matrix", binary=True) as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(ROWS_PER_FETCH)[::every]:
                keys.append(np.array([row[0] for row in rows]))
                sizes.append(np.array([row[1] for row in rows]))
                columns.append(unpack(b"".join(row[2] for row in rows), "i4"))
                entries.append(unpack(b"".join(row[3] for row in rows), "f4"))
        joined = [
            np.concatenate([np.zeros(0, kind), *parts])
            for parts, kind in ((keys, "i4"), (sizes, "i4"), (columns, "i4"), (entries, "f4"))
        ]
        return joined[0], Lists(*joined[1:])

    def write_lists(self, table: str, row_keys: Array, lists: Matrix, column_keys: Array) -> None:
        """Each row of a CSR matrix that has entries, in their stored order."""
        filled = np.diff(lists.indptr) > 0
        ends = lists.indptr[1:][filled]
        rows = zip(
            row_keys[filled].tolist(),
            _binary_arrays(column_keys[lists.indices].astype(np.int32), ends),
            _binary_arrays(lists.data.astype(np.float32), ends),
            strict=True,
        )
        self._copy(table, {"item_key": "int4", "item_keys": "bytea", "scores": "bytea"}, rows)

    def write_item_vectors(self, keys: Array, vectors: Array) -> None:
        norms = np.linalg.norm(vectors.astype(np.float64), axis=1)
        rows = zip(keys.tolist(), norms.tolist(), _binary_rows(vectors), strict=True)
        self._copy("item_vectors", {"item_key": "int4", "norm": "float8", "factors": "bytea"}, rows)

    def write_term_vectors(self, keys: Array, vectors: Array) -> None:
        rows = zip(keys.tolist(), _binary_rows(vectors), strict=True)
        self._copy("term_vectors", {"term_key": "int4", "factors": "bytea"}, rows)

    def _copy(self, table: str, types: dict[str, str], rows: Iterable[tuple[Any, ...]]) -> None:
        statement = sql.SQL("COPY reel_core.{} (version, {}) FROM STDIN (FORMAT binary)").format(
            sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, types))
        )
        with self.connection.cursor().copy(statement) as copy:
            # An array goes as the bytes of its binary form, which COPY does not tell from bytea.
            copy.set_types(["int4", *types.values()])
            for row in rows:
                copy.write_row((self.version, *row))


def _binary_rows(vectors: Array) -> Iterator[bytes]:
    return _binary_arrays(vectors.ravel(), np.arange(1, len(vectors) + 1) * vectors.shape[1])


def _binary_arrays(values: Array, ends: Array) -> Iterator[bytes]:
    """The values, cut at `ends`. Each follows its length of 4."""
    element_oid = ELEMENT_OIDS[values.dtype.kind]
    bounds = [0, *ends.tolist()]
    for first in range(0, len(ends), ARRAYS_PER_CONVERSION):
        cuts = bounds[first : first + ARRAYS_PER_CONVERSION + 1]
        elements = np.full((cuts[-1] - cuts[0], 2), 4, ">u4")
        elements[:, 1] = values[cuts[0] : cuts[-1]].view(np.uint32)
        for start, end in pairwise(cuts):
            header = struct.pack(">5i", 1, 0, element_oid, end - start, 1)
            yield header + elements[start - cuts[0] : end - cuts[0]].tobytes()
