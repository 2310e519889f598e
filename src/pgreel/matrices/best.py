"""The best few entries of each row of a dense matrix, with numpy alone."""

import numpy as np

from pgreel.matrices.lists import Array, Lists

SMALLEST_VECTOR_SCORE = 1e-6  # a lower product of factors is rounding noise


def best_in_rows(scores: Array, k: int, above: float) -> Lists:
    """Cut a row into 2k parts: the k-th best of their maxima is at most the row's k-th best. That
    floor leaves little more than k entries to sort."""
    height, width = scores.shape
    floors = np.full(height, np.nextafter(np.float32(above), np.float32(np.inf)))
    parts = min(max(2 * k, 256), width)  # numpy is quickest along long runs
    if parts > k:
        maxima = scores[:, : width - width % parts].reshape(height, -1, parts).max(axis=1)
        floors = np.maximum(floors, np.partition(maxima, -k, axis=1)[:, -k])
    survivors = np.flatnonzero(scores >= floors[:, None])
    sizes = np.diff(np.searchsorted(survivors, np.arange(height + 1) * width))
    return sort_and_cut(Lists(sizes, survivors % width, scores.ravel()[survivors]), k, width)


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
