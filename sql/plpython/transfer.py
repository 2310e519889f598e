"""Move arrays between PostgreSQL and numpy without a Python object for each element."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = Any  # scipy.sparse.csr_matrix
Database = Any  # PL/Python's plpy


class Lists(NamedTuple):
    """A list of columns and scores for each row, end to end."""

    sizes: Array
    columns: Array
    scores: Array

    def matrix(self, width: int) -> Matrix:
        bounds = np.concatenate([[0], np.cumsum(self.sizes)])
        return scipy.sparse.csr_matrix(
            (self.scores, self.columns, bounds), shape=(len(self.sizes), width)
        )


def lists_of(matrix: Matrix) -> Lists:
    return Lists(np.diff(matrix.indptr), matrix.indices, matrix.data)


def join_lists(parts: list[Lists]) -> Lists:
    nothing = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
    return Lists(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def packed(array: str) -> str:
    """SQL that joins the binary form of many arrays, less their 20-byte headers."""
    return f"coalesce(string_agg(substr(array_send({array}), 21), ''), '')"


def unpack(data: bytes, dtype: str) -> Array:
    """In that form each 4-byte element follows its length."""
    return np.frombuffer(data, ">" + dtype)[1::2].astype(dtype)


FOUR_DIGITS = np.frombuffer(b"%04d" * 10_000 % tuple(range(10_000)), np.uint32)


def digits(values: Array, width: int) -> Array:
    """Zero-padded ASCII digits, one row for each value."""
    groups = -(-width // 4)
    words = np.empty((len(values), groups), np.uint32)
    for group in reversed(range(groups)):
        values, last = np.divmod(values, 10_000)
        words[:, group] = FOUR_DIGITS[last]
    return words.view(np.uint8)[:, 4 * groups - width :]


def array_literal(*pieces: Any) -> str:
    """A PostgreSQL array whose elements are these blocks of ASCII columns, side by side."""
    count = len(pieces[0])
    columns = [
        np.broadcast_to(np.frombuffer(piece, np.uint8), (count, len(piece)))
        if isinstance(piece, bytes)
        else piece
        for piece in (*pieces, b",")
    ]
    return "{" + np.hstack(columns).tobytes()[:-1].decode("ascii") + "}"


def integer_literal(values: Array) -> str:
    return array_literal(digits(values, len(str(values.max(initial=0)))))


def real_literal(values: Array) -> str:
    """For positive values. Nine digits give back the same float32."""
    exact = values.astype(np.float64)
    exponent = np.floor(np.log10(exact)).astype(np.int32) - 8
    mantissa = np.rint(exact * (10.0 ** -np.arange(-60, 60))[exponent + 60])
    sign = np.where(exponent < 0, ord("-"), ord("+")).astype(np.uint8)[:, None]
    nine_digits = np.minimum(mantissa, 999_999_999).astype(np.int32)
    return array_literal(digits(nine_digits, 9), b"e", sign, digits(np.abs(exponent), 2))


def list_arguments(lists: Lists, keys: Array) -> list[str]:
    """Where each list starts and ends, then all keys and scores, for SQL to slice."""
    ends = np.cumsum(lists.sizes)
    return [
        integer_literal(ends - lists.sizes + 1),
        integer_literal(ends),
        integer_literal(keys[lists.columns]),
        real_literal(lists.scores),
    ]


# The SQL side of list_arguments. Each literal is parsed once, by its subquery.
LIST_TYPES = ["text", "text", "text", "text"]
LIST_BOUNDS = "$1::integer[], $2::integer[]"
LIST_SLICES = "(SELECT $3::integer[])[first:last], (SELECT $4::real[])[first:last]"


class Catalogue:
    """Items as matrix columns, in order of item_id, so that a column's number breaks ties."""

    _SIGNED_KEYS = """ARRAY(
        SELECT CASE WHEN guide_only THEN -item_key ELSE item_key END FROM reel_core.items
        WHERE NOT guide_only OR title_key = item_key ORDER BY item_id)"""
    QUERY = f"SELECT {packed(_SIGNED_KEYS)} AS keys"

    def __init__(self, packed_keys: bytes) -> None:
        signed_keys = unpack(packed_keys, "i4")
        self.keys = np.abs(signed_keys)
        # Titles known only from the guide count as watched, but are no candidates.
        self.guide_only = np.append(signed_keys < 0, False)
        # One more column takes the keys of items that were created or dropped meanwhile.
        self.unknown = len(self.keys)
        self.width = self.unknown + 1
        self._columns = np.full(self.keys.max(initial=0) + 2, self.unknown, np.int32)
        self._columns[self.keys] = np.arange(self.unknown)

    def columns(self, keys: Array) -> Array:
        # take() first widens its argument, which is quick only while that fits the cache.
        parts = np.array_split(keys, 1 + len(keys) // 50_000)
        return np.concatenate([self._columns.take(part, mode="clip") for part in parts])


def read_catalogue(plpy: Database) -> Catalogue:
    return Catalogue(plpy.execute(Catalogue.QUERY)[0]["keys"])
