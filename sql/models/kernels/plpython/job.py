"""A step's parameters, its memory budget and its threads."""

import json
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from pgreel.sql.models.kernels.plpython.profiles import microseconds
from pgreel.sql.models.kernels.plpython.transfer import Database

BYTES_PER_BLOCK_ENTRY = 96  # a block, its temporaries, and its lists as text
LARGEST_BLOCK = 400_000  # entries; larger blocks only miss the cache


class Job:
    def __init__(self, plpy: Database, version: int) -> None:
        row = plpy.execute(
            f"""SELECT params, list_length, model, scorer, supporters_in,
                    {microseconds("coalesce(ages_end_at, as_of)")} AS ages_end_at,
                    date_part('epoch', (params ->> 'recency_half_life')::interval) AS half_life,
                    quote_literal(to_json(as_of) #>> '{{}}') AS as_of,
                    quote_nullable(study_id) AS study, quote_nullable(fold) AS fold,
                    reel_core.params('operator') AS operator
                FROM reel_core.versions JOIN reel_core.models USING (model)
                WHERE version = {version:d}"""
        )[0]
        operator = json.loads(row["operator"])
        self.params = json.loads(row["params"])
        self.list_length: int = row["list_length"]
        self.scorer: str = row["scorer"]
        self.model: str = row["model"]
        self.supporters_in: str | None = row["supporters_in"]
        self.half_life: float | None = row["half_life"]
        self.ages_end_at: float = row["ages_end_at"]
        self.version = version
        # As SQL literals, with which the planner drops the sources that do not apply.
        self.as_of: str = row["as_of"]
        self.study: str = row["study"]
        self.fold: str = row["fold"]
        self.threads: int = operator["threads"]
        self.budget: int = operator["memory_mb"] * 2**20

    def block_size(self, resident_bytes: int, longest_row: int) -> int:
        """The entries that a block may have, or 0 if not even one row fits the budget."""
        room = (self.budget - resident_bytes) // (BYTES_PER_BLOCK_ENTRY * (self.threads + 1))
        return min(room, max(LARGEST_BLOCK, longest_row)) if room >= longest_row else 0

    def run(self, work: Callable[[slice], Any], tasks: Iterable[slice]) -> Iterator[Any]:
        """Results in order. Only the calling thread may use the database or take its signals."""
        with ThreadPoolExecutor(
            self.threads,
            initializer=signal.pthread_sigmask,
            initargs=(signal.SIG_BLOCK, signal.valid_signals()),
        ) as pool:
            running: deque[Future[Any]] = deque()
            for task in tasks:
                running.append(pool.submit(work, task))
                if len(running) > self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
