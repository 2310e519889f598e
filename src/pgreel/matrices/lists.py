"""The rows of a sparse matrix, as lists."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = Any  # scipy.sparse.csr_matrix


class Lists(NamedTuple):
    """A list of columns and scores for each row, end to end."""

    sizes: Array
    columns: Array
    scores: Array

    def matrix(self, width: int) -> Matrix:
        return scipy.sparse.csr_matrix(
            (self.scores, self.columns, bounds_of(self.sizes)), shape=(len(self.sizes), width)
        )


def bounds_of(sizes: Array) -> Array:
    """Where each of some runs starts, and the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def lists_of(matrix: Matrix) -> Lists:
    return Lists(np.diff(matrix.indptr), matrix.indices, matrix.data)


def join_lists(parts: list[Lists]) -> Lists:
    nothing = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
    return Lists(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def split(costs: Array, limit: int, start: int = 0, longest: int = 2**62) -> Iterator[slice]:
    """Runs of at least one place each, that cost about `limit`. Places count from `start`."""
    totals = np.cumsum(costs, dtype=np.int64)
    first = 0
    while first < len(totals):
        end = np.searchsorted(totals, totals[first] - costs[first] + limit, side="right")
        stop = min(max(int(end), first + 1), first + longest)
        yield slice(start + first, start + stop)
        first = stop
