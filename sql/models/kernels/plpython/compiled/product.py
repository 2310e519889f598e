"""The best entries of each row of a product of two sparse matrices."""

import numpy as np

from pgreel.sql.models.kernels.plpython.compiled.selection import Array, hot_kernel, write_best

# Where each row starts and ends among the columns, the columns, where its weights start, and the
# weights. Without any, all are 1.
Rows = tuple[Array, Array, Array, Array, Array]


@hot_kernel
def add_terms(sums: Array, left: Rows, row: int, right: Rows) -> int:
    starts, ends, columns, weight_starts, weights = right
    terms = 0
    for entry in range(left[0][row], left[1][row]):
        inner, factor = left[2][entry], left[4][entry] if len(left[4]) else 1.0
        run = columns[starts[inner] : ends[inner]]
        terms += len(run)
        if len(weights):
            its_weights = weights[weight_starts[inner] :]
            for place in range(len(run)):
                sums[run[place]] += factor * its_weights[place]
        else:
            for place in range(len(run)):
                sums[run[place]] += factor
    return terms


@hot_kernel
def take(sums: Array, scores: Array) -> None:
    """It stands alone for the reason that raise_to does."""
    for column in range(len(sums)):
        scores[column], sums[column] = sums[column], 0


@hot_kernel
def take_normalised(sums: Array, scores: Array, own: float, norms: Array, shrink: float) -> None:
    for column in range(len(sums)):
        scores[column], sums[column] = sums[column] / (own * norms[column] + shrink), 0


@hot_kernel
def best_products(
    left: Rows,
    right: Rows,
    without: Rows,
    rows: Array,
    norms: tuple[Array, Array, float],
    k: int,
    floor: int,
) -> tuple[Array, Array]:
    """For these rows, the sizes of their lists and the ranks in them. With norms for the rows, a
    sum is divided by its row's norm times its column's, plus a shrink."""
    row_norms, column_norms, shrink = norms
    width = len(column_norms)
    sums, scores = np.zeros(width), np.empty(width + 1, np.float32)
    everything, found = np.arange(width).astype(np.uint32), np.empty(width + 1, np.uint32)
    ranks, best = np.empty(width, np.int64), np.empty(len(rows) * k, np.int64)
    sizes, total = np.empty(len(rows), np.int64), 0
    for number in range(len(rows)):
        row = rows[number]
        terms = add_terms(sums, left, row, right)
        for entry in range(without[0][row], without[1][row]):
            sums[without[2][entry]] = 0
        count, columns = width, everything
        if 8 * terms < width:  # going through the terms again is quicker than through all columns
            count, columns = 0, found
            for entry in range(left[0][row], left[1][row]):
                inner = left[2][entry]
                for column in right[2][right[0][inner] : right[1][inner]]:
                    found[count], scores[count] = column, sums[column]
                    if len(row_norms):
                        norm = row_norms[row] * column_norms[column] + shrink
                        scores[count] = sums[column] / norm
                    count += sums[column] != 0
                    sums[column] = 0
        elif len(row_norms):
            take_normalised(sums, scores, row_norms[row], column_norms, shrink)
        else:
            take(sums, scores)
        bits = scores.view(np.int32)[:count]
        sizes[number] = write_best(bits, columns, k, floor, ranks, best[total:])
        total += sizes[number]
    return sizes, best[:total]
