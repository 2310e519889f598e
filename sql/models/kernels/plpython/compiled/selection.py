"""The best few of many scores. A rank is a score and its column in 64 bits, so that the larger of
two has the higher score, or else the lower column."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
LAST_COLUMN = 2**32 - 1


def kernel(function: Function, *, checks_bounds: bool = True) -> Function:
    """Bounds are checked, since a backend that crashes takes the whole server along."""
    compiler = numba.njit(nogil=True, cache=True, boundscheck=checks_bounds, error_model="numpy")
    return cast(Function, compiler(function))


def hot_kernel(function: Function) -> Function:
    """Checks would make it three times as slow, so its caller makes them beforehand."""
    return kernel(function, checks_bounds=False)


@hot_kernel
def rank_of(score_bits: int, column: int) -> int:
    """Positive floats are in the order of their bits."""
    return (score_bits << 32) | (LAST_COLUMN - column)


@hot_kernel
def sink(heap: Array, size: int, place: int, rank: int) -> None:
    child = 2 * place + 1
    while child < size:
        child += heap[min(child + 1, size - 1)] < heap[child]
        if heap[child] >= rank:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = rank


@hot_kernel
def keep_best(ranks: Array, count: int, k: int) -> int:
    """Leaves the k largest of the first `count` in front, as a heap with the least first."""
    size = min(k, count)
    for place in range(size // 2 - 1, -1, -1):
        sink(ranks, size, place, ranks[place])
    for place in range(size, count):
        if ranks[place] > ranks[0]:
            sink(ranks, size, 0, ranks[place])
    return size


@hot_kernel
def write_best(bits: Array, columns: Array, k: int, floor: int, ranks: Array, best: Array) -> int:
    """Writes the ranks of the k best scores from `floor` up, in order, and counts them. Among 2k
    parts, the k-th best of their maxima is at most that of all, which leaves few to sort."""
    count, parts = len(bits), 2 * k
    assert k > 0 and min(len(columns), len(ranks)) >= count and len(best) >= min(k, count)
    if count >= 3 * parts:
        maxima = bits[:parts].copy()
        for start in range(parts, count - parts + 1, parts):
            run = bits[start : start + parts]
            for part in range(parts):
                maxima[part] = max(maxima[part], run[part])
        for part in range(parts):
            ranks[part] = maxima[part]
        keep_best(ranks, parts, k)
        floor = max(floor, ranks[0])
    kept = 0
    for place in range(count):
        if bits[place] >= floor:
            ranks[kept] = rank_of(bits[place], columns[place])
            kept += 1
    kept = keep_best(ranks, kept, k)
    for last in range(kept - 1, -1, -1):
        best[last] = ranks[0]
        sink(ranks, last, 0, ranks[last])
    return kept
