"""Matrices as the compiled loops take them, and their products."""

from collections.abc import Iterator

import numpy as np

from pgreel.matrices.lists import Array, Lists, Matrix, bounds_of, split
from pgreel.sql.models.kernels.plpython.compiled.product import Rows, best_products
from pgreel.sql.models.kernels.plpython.compiled.selection import LAST_COLUMN

TERMS_PER_TASK = 20_000_000  # a few hundredths of a second, after which a cancel can take effect
NO_NORMS = np.zeros(0)


def as_rows(bounds: Array, columns: Array, weights: Array | None = None) -> Rows:
    starts = bounds.astype(np.int64)
    exact = np.zeros(0) if weights is None else weights.astype(np.float64, copy=False)
    unsigned = np.ascontiguousarray(columns, np.int32).view(np.uint32)
    return starts[:-1], starts[1:], unsigned, starts[:-1], exact


def rows_of(matrix: Matrix, has_weights: bool = True) -> Rows:
    return as_rows(matrix.indptr, matrix.indices, matrix.data if has_weights else None)


def rows_of_lists(lists: Lists) -> Rows:
    return as_rows(bounds_of(lists.sizes), lists.columns, lists.scores)


def columns_in(ranks: Array) -> Array:
    columns: Array = (LAST_COLUMN - (ranks & LAST_COLUMN)).astype(np.int32)
    return columns


def ranked_lists(sizes: Array, ranks: Array) -> Lists:
    return Lists(sizes, columns_in(ranks), (ranks >> 32).astype(np.int32).view(np.float32))


def is_sound(rows: Rows, width: int) -> bool:
    starts, ends, columns, weight_starts, weights = rows
    are_sound = (starts >= 0) & (starts <= ends) & (ends <= len(columns))
    if len(weights):
        are_sound &= (weight_starts >= 0) & (weight_starts + ends - starts <= len(weights))
    return bool(are_sound.all() and np.all(columns < width))


class Product:
    """left @ right, with nothing where `without` has an entry."""

    def __init__(self, left: Rows, right: Rows, without: Rows, width: int) -> None:
        if not (
            is_sound(left, len(right[0])) and is_sound(right, width) and is_sound(without, width)
        ):
            raise ValueError("the tables of a model do not fit together")
        self.left, self.right, self.without, self.width = left, right, without, width

    def tasks(self, k: int, block_size: int) -> Iterator[slice]:
        """Runs of rows that are worth a thread's while, and whose lists fit in one block."""
        starts, ends, inner = self.left[:3]
        sizes = (self.right[1] - self.right[0]).astype(np.int32)
        terms = np.add.reduceat(np.append(sizes.take(inner.view(np.int32)), 0), starts)
        per_row = min(k, self.width) * (TERMS_PER_TASK // block_size + 1)
        return split(np.where(starts < ends, terms, 0) + per_row, TERMS_PER_TASK)

    def best(
        self, rows: slice, k: int, above: float, norms: tuple[Array, Array, float] | None = None
    ) -> Lists:
        """Each row's k best sums; with norms, over its own times the column's, plus a shrink."""
        own, others, shrink = norms or (NO_NORMS, np.empty(self.width), 0)
        assert rows.stop <= min(len(self.left[0]), len(self.without[0]), len(own) or rows.stop)
        assert len(others) == self.width
        sizes, ranks = best_products(
            self.left,
            self.right,
            self.without,
            np.arange(rows.start, rows.stop),
            (own, others, float(shrink)),
            min(k, self.width),
            int(np.float32(above).view(np.int32)) + 1,
        )
        return ranked_lists(sizes, ranks)


def identity(width: int) -> Rows:
    return as_rows(np.arange(width + 1), np.arange(width))
