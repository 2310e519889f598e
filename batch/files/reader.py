"""One file, of any supported format, as numbered records."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pgreel.batch.files import delimited, json_lines
from pgreel.batch.files.columns import ColumnNames
from pgreel.batch.files.lines import Lines, open_lines
from pgreel.batch.files.options import LoadOptions
from pgreel.batch.files.spelling import AmbiguousNumber, Speller
from pgreel.batch.records import Fields, Record, Unreadable


@dataclass
class Source:
    lines: Lines
    columns: ColumnNames
    fields: Sequence[str]  # those that its records can have
    separator: str | None
    records: Iterator[tuple[int, Record]]


@contextmanager
def open_source(path: Path, fields: Sequence[str], options: LoadOptions) -> Iterator[Source]:
    def reread() -> Iterator[Fields]:
        with _open_as_written(path, fields, options) as again:
            yield from (record for _, record in again.records if isinstance(record, dict))

    with _open_as_written(path, fields, options) as source:
        # Semicolons come from locales that write 1.234 for a thousand and more.
        speller = Speller(options, reread, points_may_group=source.separator == ";")
        source.records = _respelled(source.records, speller)
        yield source
        source.columns.check_map_was_used()


def _respelled(
    records: Iterator[tuple[int, Record]], speller: Speller
) -> Iterator[tuple[int, Record]]:
    for number, record in records:
        if isinstance(record, dict):
            try:
                speller.respell(record)
            except AmbiguousNumber as doubt:
                record = Unreadable(str(doubt), json.dumps(record, ensure_ascii=False))
        yield number, record


@contextmanager
def _open_as_written(path: Path, fields: Sequence[str], options: LoadOptions) -> Iterator[Source]:
    columns = ColumnNames(fields, options)
    with open_lines(path, options.encoding or "utf-8") as lines:
        start = lines.text.read(200).lstrip("\ufeff \t\n")
    with open_lines(path, options.encoding or "utf-8") as lines:
        if re.match(r"\[\s*[{\]]", start):
            yield Source(lines, columns, fields, None, json_lines.read_array(lines, columns))
        elif start.startswith("{") or {".jsonl", ".ndjson"} & set(map(str.lower, path.suffixes)):
            yield Source(lines, columns, fields, None, json_lines.read_lines(lines, columns))
        else:
            layout = delimited.find_layout(lines, columns, options)
            found = columns.resolve(layout.names)
            columns.check_map_was_used()
            rows = delimited.read_rows(lines, layout, found)
            yield Source(
                lines, columns, [field for field in found if field], layout.separator, rows
            )
