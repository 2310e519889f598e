"""Some rows of a matrix, dense or sparse, and the best few entries of each row."""

from collections.abc import Iterator

import numpy as np

from pgreel.matrices.lists import Array, Lists

SMALLEST_VECTOR_SCORE = 1e-6  # a lower product of factors is rounding noise


def split(costs: Array, limit: int, start: int = 0, longest: int = 2**62) -> Iterator[slice]:
    """Runs of at least one place each, that cost about `limit`. Places count from `start`."""
    totals = np.cumsum(costs, dtype=np.int64)
    first = 0
    while first < len(totals):
        end = np.searchsorted(totals, totals[first] - costs[first] + limit, side="right")
        stop = min(max(int(end), first + 1), first + longest)
        yield slice(start + first, start + stop)
        first = stop


# Cut a row into 2k parts: the k-th best of their maxima is at most the row's k-th best. That floor
# leaves little more than k entries to sort.


def lowest_above(floor: float, count: int) -> Array:
    return np.full(count, np.nextafter(np.float32(floor), np.float32(np.inf)))


class DenseBlock:
    def __init__(self, values: Array) -> None:
        self.values = values

    def by_row(self, per_row: Array) -> Array:
        return per_row[:, None]

    def by_column(self, per_column: Array) -> Array:
        return per_column

    def best(self, scores: Array, k: int, above: float) -> Lists:
        height, width = scores.shape
        floors = lowest_above(above, height)
        parts = min(max(2 * k, 256), width)  # numpy is quickest along long runs
        if parts > k:
            maxima = scores[:, : width - width % parts].reshape(height, -1, parts).max(axis=1)
            floors = np.maximum(floors, np.partition(maxima, -k, axis=1)[:, -k])
        survivors = np.flatnonzero(scores >= floors[:, None])
        sizes = np.diff(np.searchsorted(survivors, np.arange(height + 1) * width))
        return sort_and_cut(Lists(sizes, survivors % width, scores.ravel()[survivors]), k, width)


class SparseBlock:
    def __init__(self, rows: Lists, width: int) -> None:
        self._sizes, self._columns, self.values = rows
        self._width = width

    def by_row(self, per_row: Array) -> Array:
        return np.repeat(per_row, self._sizes)

    def by_column(self, per_column: Array) -> Array:
        spread: Array = per_column.take(self._columns)
        return spread

    def best(self, scores: Array, k: int, above: float) -> Lists:
        bounds, parts = np.append(0, np.cumsum(self._sizes)), 2 * k
        floors = lowest_above(above, len(self._sizes))
        long = np.flatnonzero(self._sizes >= 2 * parts)
        if len(long):
            cuts = bounds[long, None] + self._sizes[long, None] * np.arange(parts + 1) // parts
            maxima = np.maximum.reduceat(np.append(scores, np.float32(0)), cuts.ravel())
            maxima = maxima.reshape(cuts.shape)[:, :parts]
            floors[long] = np.maximum(floors[long], np.partition(maxima, -k, axis=1)[:, -k])
        survivors = np.flatnonzero(scores >= self.by_row(floors))
        sizes = np.diff(np.searchsorted(survivors, bounds))
        lists = Lists(sizes, self._columns[survivors], scores[survivors])
        return sort_and_cut(lists, k, self._width)


def most_rows(width: int) -> int:
    """What the sort key below leaves room for."""
    return 1 << (33 - width.bit_length())


def sort_and_cut(lists: Lists, k: int, width: int) -> Lists:
    """Each list's first k by falling score, ties by column. Scores are positive float32."""
    sizes, column_bits = lists.sizes, np.uint64(width.bit_length())
    # One sort of (row, falling score, column) in 64 bits. Positive floats sort like their bits.
    order = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes) << np.uint64(31)
    order |= lists.scores.view(np.uint32) ^ np.uint32(0x7FFFFFFF)
    order <<= column_bits
    order |= lists.columns.astype(np.uint64)
    order.sort()
    order = order[np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < k]
    bits = ~(order >> column_bits).astype(np.uint32) & np.uint32(0x7FFFFFFF)
    columns = (order & np.uint64((1 << width.bit_length()) - 1)).astype(np.int32)
    return Lists(np.minimum(sizes, k), columns, bits.view(np.float32))
