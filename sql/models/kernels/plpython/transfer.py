"""Move arrays between PostgreSQL and numpy without a Python object for each element."""

from typing import Any

import numpy as np

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists

Database = Any  # PL/Python's plpy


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


def write_lists(plpy: Database, table: str, version: int, keys: Array, lists: list[str]) -> None:
    """A row for each of these items whose list is not empty."""
    plpy.prepare(
        f"""INSERT INTO reel_core.{table} (version, item_key, item_keys, scores)
            SELECT {version:d}, item_key, {LIST_SLICES}
            FROM unnest({LIST_BOUNDS}, $5) AS lists (first, last, item_key)
            WHERE first <= last""",
        [*LIST_TYPES, "integer[]"],
    ).execute([*lists, keys.tolist()])


def read_catalogue(plpy: Database) -> Catalogue:
    return Catalogue(plpy.execute(Catalogue.QUERY)[0]["keys"])
