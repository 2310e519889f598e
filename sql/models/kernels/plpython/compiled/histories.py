"""Profiles' arrays of times, and their order."""

import numpy as np

from pgreel.sql.models.kernels.plpython.compiled.selection import Array, kernel

MISSING = -(2**63)


@kernel
def number_at(data: Array, start: int, length: int) -> int:
    number = 0
    for place in range(start, start + length):
        number = (number << 8) | data[place]
    return number


@kernel
def unpack_nullable(data: Array, bounds: Array) -> Array:
    """The elements of arrays as array_send gives them, each array padded to its bounds."""
    values = np.full(bounds[-1], MISSING, np.int64)
    start = 0
    for row in range(len(bounds) - 1):
        is_empty = data[start + 3] == 0
        count = 0 if is_empty else number_at(data, start + 12, 4)
        start += 12 if is_empty else 20
        for place in range(bounds[row], bounds[row] + count):
            length = 0 if data[start] else data[start + 3] + 0
            if length and place < bounds[row + 1]:
                values[place] = number_at(data, start + 4, length)
            start += 4 + length
    return values


@kernel
def newest_first(entries: Array, bounds: Array, times: Array, columns: Array) -> None:
    """Shell's sort of each run of entries, by falling time and then by falling column."""
    for row in range(len(bounds) - 1):
        run = entries[bounds[row] : bounds[row + 1]]
        gap = len(run)
        while gap > 1:
            gap = 1 if gap < 12 else gap * 4 // 11
            for last in range(gap, len(run)):
                entry, place = run[last], last
                while place >= gap:
                    other = run[place - gap]
                    if times[other] > times[entry] or (
                        times[other] == times[entry] and columns[other] > columns[entry]
                    ):
                        break
                    run[place], place = other, place - gap
                run[place] = entry
