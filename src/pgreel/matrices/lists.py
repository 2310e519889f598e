"""The rows of a sparse matrix, as lists."""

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
        bounds = np.concatenate([[0], np.cumsum(self.sizes)])
        return scipy.sparse.csr_matrix(
            (self.scores, self.columns, bounds), shape=(len(self.sizes), width)
        )


def lists_of(matrix: Matrix) -> Lists:
    return Lists(np.diff(matrix.indptr), matrix.indices, matrix.data)


def join_lists(parts: list[Lists]) -> Lists:
    nothing = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
    return Lists(*map(np.concatenate, zip(nothing, *parts, strict=True)))
