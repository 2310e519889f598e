"""The product of two sparse matrices, a block of rows at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse._sparsetools import csr_matmat, csr_scale_rows

from pgreel.matrices.blocks import DenseBlock, SparseBlock, most_rows, split
from pgreel.matrices.lists import Lists, Matrix

CELLS_PER_TERM = 4  # a dense block pays until it has this many cells for each term summed
TERMS_PER_TASK = 10_000_000


class Product:
    """left @ right, with nothing positive where `without` has an entry."""

    def __init__(self, left: Matrix, right: Matrix, without: Matrix, block_size: int) -> None:
        self._left, self._right, self._without = left, right, without
        self._block_size = block_size
        self._width = int(right.shape[1])
        self._right_sizes = np.diff(right.indptr)
        self._terms = np.zeros(left.shape[0], np.int64)
        for rows in split(np.diff(left.indptr), block_size):
            bounds = left.indptr[rows.start : rows.stop + 1]
            sizes = self._right_sizes[left.indices[bounds[0] : bounds[-1]]]
            self._terms[rows] = np.diff(np.append(0, np.cumsum(sizes))[bounds - bounds[0]])
        self._dense = left.shape[0] * self._width <= CELLS_PER_TERM * int(self._terms.sum())
        # Matrices of ones come as bytes, which are quick to copy and too small to sum.
        self._counts = left.dtype == np.int8
        if self._counts and self._dense:
            self._ones = np.ones(max(block_size, self._width), np.int32)
        elif not self._dense:
            # Each row of `left` also takes its row of `without`, as one hugely negative term.
            kind = np.int32 if self._counts else np.float64
            mask = without.astype(kind)
            mask.data[:] = -(2**30) if self._counts else -np.inf
            self._right = scipy.sparse.vstack([right, mask], "csr", kind)

    def tasks(self, list_length: int) -> list[slice]:
        """Runs of rows that are worth a thread's while, and whose lists fit in one block."""
        per_row = min(list_length, self._width) * (TERMS_PER_TASK // self._block_size)
        return list(split(self._terms + per_row, TERMS_PER_TASK))

    def blocks(self, task: slice) -> Iterator[tuple[slice, Any]]:
        terms = self._terms[task]
        costs = np.maximum(terms, self._width) if self._dense else np.minimum(terms, self._width)
        for rows in split(costs, self._block_size, task.start, most_rows(self._width)):
            yield rows, self._dense_block(rows) if self._dense else self._sparse_block(rows)

    def _sparse_block(self, rows: slice) -> SparseBlock:
        """scipy's own product would first count the entries, which takes half as long again."""
        left, right, height = self._left, self._right, rows.stop - rows.start
        bounds = left.indptr[rows.start : rows.stop + 1]
        entries, starts = slice(bounds[0], bounds[-1]), bounds - bounds[0]
        mask_rows = left.shape[1] + np.arange(rows.start, rows.stop)
        masked = np.diff(self._without.indptr[rows.start : rows.stop + 1])
        most = int(np.minimum(self._terms[rows] + masked, self._width).sum())
        index = right.indices.dtype
        ends, columns = np.empty(height + 1, index), np.empty(most, index)
        sums = np.empty(most, right.dtype)
        csr_matmat(
            *(height, self._width),
            (starts + np.arange(height + 1)).astype(index),
            np.insert(left.indices[entries], starts[1:], mask_rows).astype(index),
            np.insert(left.data[entries], starts[1:], 1).astype(right.dtype),
            *(right.indptr, right.indices, right.data),
            *(ends, columns, sums),
        )
        return SparseBlock(Lists(np.diff(ends), columns[: ends[-1]], sums[: ends[-1]]), self._width)

    def _dense_block(self, rows: slice) -> DenseBlock:
        """Lays the rows of `right` end to end, and lets toarray() sum the repeated columns. That is
        about five times as fast as scipy's product."""
        left, height = self._left, rows.stop - rows.start
        bounds = left.indptr[rows.start : rows.stop + 1]
        sizes = self._right_sizes[left.indices[bounds[0] : bounds[-1]]]
        total = None
        for part in split(sizes, self._block_size, int(bounds[0])):  # a hit's row takes several
            terms = self._right[left.indices[part]]
            if self._counts:
                terms.data = self._ones[: terms.nnz]
            else:
                # The public way, through np.repeat, takes as long as all the rest.
                csr_scale_rows(
                    *terms.shape, terms.indptr, terms.indices, terms.data, left.data[part]
                )
            starts = terms.indptr[np.clip(bounds, part.start, part.stop) - part.start]
            shape = (height, self._width)
            summed = scipy.sparse.csr_matrix((terms.data, terms.indices, starts), shape).toarray()
            total = summed if total is None else total + summed
        if total is None:
            total = np.zeros((height, self._width))
        masked = self._without.indptr[rows.start : rows.stop + 1]
        columns = self._without.indices[masked[0] : masked[-1]]
        total[np.repeat(np.arange(height), np.diff(masked)), columns] = 0
        return DenseBlock(total)
