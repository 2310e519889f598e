"""Copy a file's records into the temporary table reel_staged."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from psycopg import sql

from pgreel.batch.loaders.options import Kind, LoadOptions, Operator
from pgreel.batch.loaders.reader import Source, open_source
from pgreel.batch.loaders.records import Fields, Record, Unreadable, to_jsonb
from pgreel.database import Connection, fetch_rows, fetch_value

Progress: TypeAlias = Callable[[str, float, float], None]  # stage, done, total

LONGEST_EVENT = 4096
FIELDS = "SELECT fields FROM reel_core.record_kinds() WHERE records = %s"
OPERATOR = """SELECT reel_core.setting('language') AS language,
                  reel_core.zone_names(coalesce(%s, reel_core.setting('timezone'))) AS zone_names"""


def stage(
    connection: Connection, path: Path, options: LoadOptions, progress: Progress
) -> tuple[int, Source]:
    """Returns the number of records, and the source, read to its end."""
    known_fields = fetch_value(connection, FIELDS, options.kind.value)
    operator = Operator(**fetch_rows(connection, OPERATOR, options.timezone)[0])
    connection.execute("SELECT reel_core.open_stage(%s)", [options.kind.value])
    size, count = path.stat().st_size, 0
    with open_source(path, known_fields, options, operator) as source:
        if options.kind is Kind.EVENTS:
            columns, to_row = ["line", "fault", "original", *source.fields], _event_row
        else:
            columns, to_row = ["line", "fault", "record"], _item_row
        names = sql.SQL(", ").join(map(sql.Identifier, columns))
        statement = sql.SQL("COPY pg_temp.reel_staged ({}) FROM STDIN").format(names)
        with connection.cursor().copy(statement) as copy:
            for count, (number, record) in enumerate(source.records, start=1):
                copy.write_row(to_row(number, record, source.fields))
                if count % 2000 == 0:
                    progress("reading", source.bytes_read(), size)
    progress("reading", size, size)
    return count, source


def _event_row(number: int, record: Record, fields: Sequence[str]) -> tuple[Any, ...]:
    if isinstance(record, dict):
        try:
            text = "".join(record.values())
        except TypeError:  # JSON has more than text
            return _event_row(number, _as_text(record), fields)
        if "\0" in text:
            record = Unreadable("the record holds a NUL character", json.dumps(record))
        elif len(text) > LONGEST_EVENT:
            record = Unreadable("the event is larger than 4 KiB", json.dumps(record))
        else:
            return number, None, None, *[record.get(field) or None for field in fields]
    return number, record.cause, record.text_as_json(), *[None] * len(fields)


def _as_text(record: Fields) -> Record:
    for field, value in record.items():
        if isinstance(value, dict | list | bool):
            return Unreadable(f"{field} must be text or a number", json.dumps(record))
    return {field: str(value) for field, value in record.items() if value is not None}


def _item_row(number: int, record: Record, fields: Sequence[str]) -> tuple[Any, ...]:
    text = record if isinstance(record, Unreadable) else _item_json(record)
    if isinstance(text, Unreadable):
        return number, text.cause, text.text_as_json()
    return number, None, text


def _item_json(item: Fields) -> str | Unreadable:
    if isinstance(item.get("attributes"), str) and item["attributes"]:
        try:
            item["attributes"] = json.loads(item["attributes"])
        except (ValueError, RecursionError) as error:
            return Unreadable(f"attributes is not JSON: {error}", json.dumps(item))
    return to_jsonb(item)
