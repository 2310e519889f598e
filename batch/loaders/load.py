"""Load one file: COPY it to a stage, have the database check and store it, then rate."""

import hashlib
import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from psycopg.conninfo import make_conninfo
from psycopg.types.json import Jsonb

from pgreel.batch.loaders.fingerprint import fingerprint
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.batch.loaders.reader import Source
from pgreel.batch.loaders.records import Fields
from pgreel.batch.loaders.staging import Progress, stage
from pgreel.database import Connection, fetch_rows, fetch_value, open_connection
from pgreel.errors import PgreelError

REFUSALS_SHOWN = 10
RATE_MEANWHILE_FROM = 40_000  # records; fewer are stored in two batches at most


@dataclass(frozen=True)
class LoadReport:
    load_id: int
    stored: int
    unchanged: int
    refused: int
    replaced: list[int]  # earlier loads of the same file, read in another way
    first_refusals: list[dict[str, Any]]
    ignored_columns: list[str]
    read: int  # records
    lines: int | None  # of text, or a workbook's rows
    other_lines: dict[str, int]  # those that start no record
    choices: list[str]  # what the file settled in place of an option
    samples: list[Fields]
    warnings: list[str]
    unknown_labels: list[str]  # of ages


@dataclass(frozen=True)
class GuideReport(LoadReport):
    removed: int
    mended: dict[str, int]
    skipped: dict[str, int]


def silently(stage: str, done: float, total: float) -> None:
    pass


def load_file(
    connection: Connection, path: Path, options: LoadOptions, progress: Progress = silently
) -> LoadReport:
    if not path.is_file():
        raise PgreelError(
            "not a file. Save a pipe's output first." if path.exists() else "no such file."
        )
    rules = options.timezone, options.rating_max
    connection.execute("SELECT reel_core.check_load_options(%s, %s::numeric)", rules)
    name = str(path.absolute()).encode(errors="replace").decode()
    if options.kind is Kind.GUIDE:
        return _load_guide(connection, path, name, options, progress)
    staged, source = stage(connection, path, options, progress)
    review = _review(connection, staged, source, options)
    # Only events would count twice if their file were read again in another way.
    file = _identify(connection, path, name) if options.kind is Kind.EVENTS else {}
    reading = _reading(options, review["choices"], file)

    # The stage is sorted when this statement commits, outside any function's settings.
    with connection.transaction():
        connection.execute("SET LOCAL work_mem = '64MB'")
        load_id = fetch_value(
            connection,
            "SELECT reel_core.begin_load(%s, %s, %s)",
            options.kind.value,
            name,
            Jsonb(reading),
        )
    done = 0
    with _rating_meanwhile(connection) if staged > RATE_MEANWHILE_FROM else nullcontext():
        while count := fetch_value(connection, "SELECT reel_core.continue_load(%s)", load_id):
            done += count
            progress("storing", done, staged)
    update_profiles(connection, progress)

    (totals,) = fetch_rows(
        connection,
        """SELECT stored, unchanged, refused, options -> 'replaced' AS replaced,
               reel_core.unknown_labels_of_load(load_id) AS unknown_labels
           FROM reel_core.loads WHERE load_id = %s""",
        load_id,
    )
    refusals = fetch_rows(
        connection,
        "SELECT line, cause FROM reel_core.refusals WHERE load_id = %s ORDER BY line LIMIT %s",
        load_id,
        REFUSALS_SHOWN,
    )
    return LoadReport(load_id, **totals, first_refusals=refusals, **review)


def _identify(connection: Connection, path: Path, name: str) -> dict[str, Any]:
    # Undone loads count too: a copy under another name may have replaced one.
    sizes = fetch_value(
        connection,
        """SELECT ARRAY(SELECT DISTINCT (options -> 'bytes')::bigint FROM reel_core.loads
               WHERE kind = 'events' AND source = %s AND options ? 'bytes')""",
        name,
    )
    return fingerprint(path, sizes)


def _reading(options: LoadOptions, choices: list[str], file: dict[str, Any]) -> dict[str, Any]:
    """All that decides a load's records. It is kept for good, so it must hold no user's id."""
    reading = asdict(options) | file
    for name in "constants", "translations":
        text = json.dumps([file.get("sha256"), reading[name]], sort_keys=True)
        reading[name] = hashlib.sha256(text.encode()).hexdigest() if reading[name] else None
    return reading | {"choices": choices or None}


def _review(
    connection: Connection, staged: int, source: Source, options: LoadOptions
) -> dict[str, Any]:
    """The part of a report that tells how the file was understood."""
    (found,) = fetch_rows(
        connection,
        "SELECT * FROM reel_core.review_stage(%s, %s)",
        options.kind.value,
        Jsonb(asdict(options)),
    )
    lengths = [
        f"time watched from {f}" for f in ("minutes", "ended_at") if f in source.columns.found
    ]
    return {
        "ignored_columns": sorted(source.columns.ignored),
        "read": staged,
        "lines": source.notes.lines,
        "other_lines": dict(+source.notes.other_lines),
        "choices": sorted(source.notes.choices) + lengths,
        "samples": found["samples"],
        "warnings": source.notes.warnings + found["warnings"],
    }


def _load_guide(
    connection: Connection, path: Path, name: str, options: LoadOptions, progress: Progress
) -> GuideReport:
    """In one transaction, so that a fault anywhere in the file leaves the old guide."""
    with connection.transaction():
        staged, source = stage(connection, path, options, progress)
        review = _review(connection, staged, source, options)
        if source.channels:
            _name_channels(connection, source.channels)
        (receipt,) = fetch_rows(
            connection,
            """SELECT load_id, receipt.* FROM reel_core.begin_guide(%s) load_id,
                   coalesce(%s, reel_core.setting('timezone')) zone,
                   reel_core.store_guide(zone, load_id) receipt""",
            name,
            options.timezone,
        )
    update_profiles(connection, progress)
    receipt["first_refusals"] = receipt.pop("refusals")
    return GuideReport(**receipt, replaced=[], **review)


def _name_channels(connection: Connection, channels: list[Fields]) -> None:
    settled = fetch_value(
        connection,
        """SELECT ARRAY(SELECT channel_id FROM reel_core.channels
               WHERE name IS NOT NULL OR removed_at IS NOT NULL)""",
    )
    unnamed = [channel for channel in channels if channel["channel_id"] not in settled]
    connection.execute("SELECT reel.upsert_channels(%s)", [Jsonb(unnamed)])


@contextmanager
def _rating_meanwhile(connection: Connection) -> Iterator[None]:
    """Events are stored in order of user, so a second backend can rate those who are done."""
    stored = threading.Event()
    url = make_conninfo(connection.info.dsn, password=connection.info.password or None)

    def keep_rating() -> None:
        with open_connection(url) as second:
            while not stored.wait(0.2):
                update_profiles(second)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_rating)  # what it fails at is still pending afterwards
        try:
            yield
        finally:
            stored.set()


def update_profiles(connection: Connection, progress: Progress = silently) -> None:
    """Turn all that is pending into stored ratings."""
    waiting = "SELECT count(*) FROM reel_core.pending WHERE user_id > %s"
    last_user, batches, total = None, 0, None
    while last_user := fetch_value(connection, "SELECT reel_core.update_profiles(%s)", last_user):
        batches += 1
        total = total or 1 + -(-fetch_value(connection, waiting, last_user) // 2000)
        progress("rating", batches, max(total, batches))
