"""Work through a sparse product in blocks of rows, on threads, under a memory budget."""

import json
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from pgreel.sql.plpython.transfer import Array, Database, Lists, Matrix

BYTES_PER_BLOCK_ENTRY = 64  # the product, and the temporaries made from it
LARGEST_BLOCK = 2_000_000  # entries; larger blocks only miss the cache


class Job:
    """A version's parameters, and what the operator lets it use."""

    def __init__(self, plpy: Database, version: int) -> None:
        row = plpy.execute(
            f"""SELECT params, list_length, reel_core.params('operator') AS operator
                FROM reel_core.versions WHERE version = {version:d}"""
        )[0]
        operator = json.loads(row["operator"])
        self.params = json.loads(row["params"])
        self.list_length: int = row["list_length"]
        self.threads: int = operator["threads"]
        self._budget: int = operator["memory_mb"] * 2**20

    def block_size(self, resident_bytes: int, longest_row: int) -> int:
        """The entries that a block may have, or 0 if not even one row fits the budget."""
        room = (self._budget - resident_bytes) // (BYTES_PER_BLOCK_ENTRY * (self.threads + 1))
        return min(room, max(LARGEST_BLOCK, longest_row)) if room >= longest_row else 0

    def run(self, work: Callable[[slice], Any], blocks: Iterable[slice]) -> Iterator[Any]:
        """Results in order. Only the calling thread may use the database or take its signals."""
        with ThreadPoolExecutor(
            self.threads,
            initializer=signal.pthread_sigmask,
            initargs=(signal.SIG_BLOCK, signal.valid_signals()),
        ) as pool:
            running: deque[Future[Any]] = deque()
            for block in blocks:
                running.append(pool.submit(work, block))
                if len(running) > self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


def split_rows(entries: Array, block_size: int, width: int) -> Iterator[slice]:
    """Runs of rows with about block_size entries, and few enough rows for best_per_row's key."""
    most_rows = 1 << (33 - width.bit_length())
    totals = np.cumsum(entries, dtype=np.int64)
    start = 0
    while start < len(totals):
        end = np.searchsorted(totals, totals[start] - entries[start] + block_size, side="right")
        stop = min(max(int(end), start + 1), start + most_rows)
        yield slice(start, stop)
        start = stop


def row_sums(matrix: Matrix, column_weights: Array) -> Array:
    """For each row, the sum of the weights of its columns."""
    totals = np.zeros(len(matrix.indices) + 1, np.int64)
    np.cumsum(column_weights[matrix.indices], out=totals[1:])
    sums: Array = np.diff(totals[matrix.indptr])
    return sums


def best_per_row(block: Matrix, scores: Array, k: int, above: float) -> Lists:
    """The k best of each row among float32 scores above a floor of at least 0; ties by column."""
    sizes = np.diff(block.indptr)
    floors = np.full(len(sizes), np.nextafter(np.float32(above), np.float32(np.inf)))

    # Cut a long row into 2k parts: the k-th best of their maxima is at most the row's k-th best.
    # That leaves little more than k entries a row to sort.
    parts = 2 * k
    long_rows = np.flatnonzero(sizes >= 2 * parts)
    if len(long_rows):
        cuts = (
            block.indptr[long_rows, None] + sizes[long_rows, None] * np.arange(parts + 1) // parts
        )
        maxima = np.maximum.reduceat(np.append(scores, np.float32(0)), cuts.ravel())
        maxima = maxima.reshape(cuts.shape)[:, :parts]
        floors[long_rows] = np.maximum(floors[long_rows], np.partition(maxima, k, axis=1)[:, k])
    survivors = np.flatnonzero(scores >= np.repeat(floors, sizes))
    sizes = np.diff(np.searchsorted(survivors, block.indptr))

    # One sort of (row, falling score, column) in 64 bits. Positive floats sort like their bits.
    column_bits = int(block.shape[1]).bit_length()
    order = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes) << np.uint64(31)
    order |= scores[survivors].view(np.uint32) ^ np.uint32(0x7FFFFFFF)
    order <<= np.uint64(column_bits)
    order |= block.indices[survivors].astype(np.uint64)
    order.sort()
    order = order[np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < k]
    bits = ~(order >> np.uint64(column_bits)).astype(np.uint32) & np.uint32(0x7FFFFFFF)
    columns = (order & np.uint64((1 << column_bits) - 1)).astype(np.int32)
    return Lists(np.minimum(sizes, k), columns, bits.view(np.float32))
