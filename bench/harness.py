"""What the benchmarks share: a server of their own, logs as arrays, and timing."""

import csv
import gzip
import json
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgreel.database import Connection
from pgreel.embedded.server import EmbeddedServer
from pgreel.install import install

Log: TypeAlias = NDArray[np.int64]  # a row for each view: user, item, Unix time


class Row(NamedTuple):
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        own, other = (
            f"{s:.1f} s" if s >= 0.1 else f"{s * 1000:.2f} ms"
            for s in (self.seconds, self.peer_seconds)
        )
        peak = f"; peak {self.megabytes:.0f} MB" if self.megabytes else ""
        ratio = self.peer_seconds / self.seconds
        return f"{self.work}: {own}; {self.peer}: {other}; {ratio:.2f} times as fast{peak}"


@contextmanager
def scratch_database() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home:
        server = EmbeddedServer(Path(home))
        server.start()
        try:
            install(server.url("postgres"))
            yield server.url("postgres")
        finally:
            server.stop()


def read_log(path: Path) -> Log:
    """Reads user_id, item_id and a Unix time in `at`. Ids become numbers."""
    users: dict[str, int] = {}
    items: dict[str, int] = {}
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        rows = (
            (
                users.setdefault(row["user_id"], len(users)),
                items.setdefault(row["item_id"], len(items)),
                int(row["at"]),
            )
            for row in csv.DictReader(file)
        )
        log: Log = np.fromiter(rows, np.dtype((np.int64, 3)))
    return log[np.argsort(log[:, 2], kind="stable")]


def as_events(views: Log) -> str:
    return json.dumps([{"user_id": u, "item_id": i, "at": at} for u, i, at in views.tolist()])


def simulated_content(seed: str) -> tuple[str, str, str]:
    """A genre, an actor and a synopsis."""
    chance = random.Random(seed)
    synopsis = " ".join(f"word{int(chance.paretovariate(0.4)) % 5000}" for _ in range(25))
    return f"Genre {chance.randrange(20)}", f"Actor {chance.randrange(3000)}", synopsis


def upsert_items(connection: Connection, items: list[dict[str, Any]]) -> None:
    for start in range(0, len(items), 10_000):
        connection.execute(
            "SELECT reel.upsert_items(%s)", [json.dumps(items[start : start + 10_000])]
        )


def configure(connection: Connection, model: str, **params: object) -> None:
    connection.execute("SELECT reel.configure(%s, %s)", [model, json.dumps(params)])


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def latencies(connection: Connection, query: str, subjects: Iterable[object]) -> list[float]:
    return [timed(connection.execute, query, [str(subject)]) for subject in subjects]


def percentiles(seconds: Iterable[float]) -> str:
    median, slow = np.percentile(list(seconds), [50, 99]) * 1000
    return f"p50 {median:.1f} ms, p99 {slow:.1f} ms"


class PrivateMemory:
    """Samples a process's own memory. The kernel's peak would count the shared buffers too."""

    def __init__(self, pid: int) -> None:
        self._status = Path(f"/proc/{pid}/status")
        self._peak = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        while not self._stopped.wait(0.02):
            now = int(re.findall(r"RssAnon:\s*(\d+)", self._status.read_text())[0])
            self._peak = max(self._peak, now)

    def stop(self) -> float:
        """The peak in MB."""
        self._stopped.set()
        self._thread.join()
        return self._peak / 1024
