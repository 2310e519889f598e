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
def raise_to(maxima: Array, bits: Array) -> None:
    """Only in a function of its own does the compiler give such a loop vector instructions."""
    for place in range(len(bits)):
        maxima[place] = max(maxima[place], bits[place])


@hot_kernel
def maxima_of(bits: Array, parts: int) -> Array:
    """A part has the places that are equal modulo the number of parts."""
    maxima = bits[:parts].copy()
    for start in range(parts, len(bits), parts):
        raise_to(maxima, bits[start : start + parts])
    return maxima


@hot_kernel
def count_from(bits: Array, floor: int) -> int:
    count = 0
    for place in range(len(bits)):
        count += bits[place] >= floor
    return count


@hot_kernel
def raised_floor(bits: Array, k: int, floor: int) -> int:
    """A floor that at least k reach, if any does, and not many more. Counting takes no branch, so
    bisection is quicker than a heap."""
    ceiling = 2**31
    while ceiling - floor > 1:
        middle = (floor + ceiling) // 2
        count = count_from(bits, middle)
        if count < k:
            ceiling = middle
        elif count > k + k // 16:
            floor = middle
        else:
            return middle
    return floor


@hot_kernel
def write_best(bits: Array, columns: Array, k: int, floor: int, ranks: Array, best: Array) -> int:
    """Writes the ranks of the k best scores from `floor` up, in order, and counts them. The k-th
    best of many parts' maxima is at most that of all, which leaves few parts to look at."""
    count, kept = len(bits), 0
    assert k > 0 and min(len(columns), len(ranks)) >= count and len(best) >= min(k, count)
    parts = max(1, min(count, 64 * (1 + k // 4)))
    maxima = maxima_of(bits, parts)
    floor = raised_floor(maxima, k, floor)
    for part in range(len(maxima)):
        if maxima[part] >= floor:
            for place in range(part, count, parts):
                ranks[kept] = rank_of(bits[place], columns[place])
                kept += bits[place] >= floor
    return write_in_order(ranks[:kept], best[: min(k, kept)])


@hot_kernel
def write_in_order(ranks: Array, best: Array) -> int:
    """Fills `best` with the largest ranks, by insertion. Shell's passes prepare a long list."""
    gap = len(ranks) // 3 if len(best) > 256 else 0
    while gap > 1:
        for number in range(gap, len(ranks)):
            rank, place = ranks[number], number
            while place >= gap and ranks[place - gap] < rank:
                ranks[place] = ranks[place - gap]
                place -= gap
            ranks[place] = rank
        gap = gap * 3 // 7
    for number in range(len(ranks)):
        rank, place = ranks[number], min(number, len(best) - 1)
        if number == place or rank > best[place]:
            while place > 0 and best[place - 1] < rank:
                best[place] = best[place - 1]
                place -= 1
            best[place] = rank
    return len(best)
