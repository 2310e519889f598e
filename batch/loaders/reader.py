"""One file, of any supported format, as numbered records."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pgreel.batch.loaders import delimited, dialects, json_lines, tables, typed_tables, xmltv
from pgreel.batch.loaders.columns import ColumnNames
from pgreel.batch.loaders.content import open_content
from pgreel.batch.loaders.lines import Line, Lines, Notes, open_lines
from pgreel.batch.loaders.lists import LIST_FIELDS
from pgreel.batch.loaders.options import Dialect, Kind, LoadOptions, Operator
from pgreel.batch.loaders.records import Fields, Numbered, Unreadable
from pgreel.batch.loaders.spelling import SCALAR_FIELDS, Speller, Unclear


@dataclass
class Source:
    columns: ColumnNames
    fields: Sequence[str]  # those that its records can have
    bytes_read: Callable[[], int]
    records: Iterator[Numbered] = field(init=False)
    notes: Notes = field(default_factory=Notes)
    separator: str | None = None
    channels: list[Fields] | None = None  # only XMLTV has them


@contextmanager
def open_source(
    path: Path, fields: Sequence[str], options: LoadOptions, operator: Operator
) -> Iterator[Source]:
    def reread() -> Iterator[Fields]:
        with _open_as_written(path, fields, options, operator) as again:
            yield from (record for _, record in again.records if isinstance(record, dict))

    with _open_as_written(path, fields, options, operator) as source:
        # Semicolons come from locales that write 1.234 for a thousand and more.
        speller = Speller(
            options,
            operator.zone_names,
            reread,
            source.notes,
            points_may_group=source.separator == ";",
        )
        is_xmltv = source.channels is not None  # whose other values are in the grammar already
        edited = {*(options.constants or ()), *(options.translations or ())}
        to_respell = (SCALAR_FIELDS | LIST_FIELDS).intersection(
            edited | {"min_age"} if is_xmltv else source.fields
        )
        source.records = _respelled(source.records, speller, sorted(to_respell))
        yield source
        if not is_xmltv:
            source.columns.check_map_was_used()
        renamed = (options.translations or {}).get("channel_id", {})
        for channel in source.channels or []:
            channel["channel_id"] = renamed.get(channel["channel_id"], channel["channel_id"])


def _respelled(
    records: Iterator[Numbered], speller: Speller, fields: Sequence[str]
) -> Iterator[Numbered]:
    for number, record in records:
        if isinstance(record, dict):
            try:
                speller.respell(record, fields)
            except Unclear as doubt:
                record = Unreadable(str(doubt), json.dumps(record, ensure_ascii=False))
        yield number, record


def _edited(records: Iterator[Numbered], options: LoadOptions) -> Iterator[Numbered]:
    """With --translate and --set. A list's entries are translated once it is split."""
    by_entry = LIST_FIELDS | {"min_age"}
    translations = {f: w for f, w in (options.translations or {}).items() if f not in by_entry}
    for number, record in records:
        if isinstance(record, dict):
            for name, words in translations.items():
                if (word := words.get(str(record.get(name, "")))) is not None:
                    record[name] = word
            record.update(options.constants or {})
        yield number, record


@contextmanager
def _open_as_written(
    path: Path, fields: Sequence[str], options: LoadOptions, operator: Operator
) -> Iterator[Source]:
    columns = ColumnNames(fields, options)
    suffixes = set(map(str.lower, path.suffixes))
    with open_content(path) as content, ExitStack() as stack:
        source = Source(columns, fields, content.bytes_read)
        # Without the bytes that a byte order mark or UTF-16 adds, this much is ASCII in any file.
        start = content.start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        if content.format == "xlsx":
            records = typed_tables.read_workbook(content.stream, columns, options, source.notes)
        elif re.match(rb"PAR1[\x15\x19]", start):
            records = typed_tables.read_parquet(content.stream, columns)
        elif options.kind is Kind.GUIDE and (
            start.startswith(b"<") or (".xml" in suffixes and not content.format)
        ):
            source.channels = []
            records = xmltv.read(content, options, operator, source.channels)
        else:
            lines = stack.enter_context(open_lines(content, options.encoding, source.notes))
            if re.match(rb"\[\s*[{\]]", start):
                records = json_lines.read_array(lines, columns)
            elif start.startswith(b"{") or suffixes & {".jsonl", ".ndjson"}:
                records = json_lines.read_lines(lines, columns)
            else:
                records = _read_delimited(path, lines, source, options)
        edits = options.constants or options.translations
        source.records = _edited(records, options) if edits else records
        yield source


def _read_delimited(
    path: Path, lines: Lines, source: Source, options: LoadOptions
) -> Iterator[Numbered]:
    layout = delimited.find_layout(lines, source.columns, options)
    found = source.columns.resolve(layout.names)
    source.columns.check_map_was_used()
    edited = [*(options.constants or ()), *(options.translations or ())]
    source.fields = [name for name in source.fields if name in found + edited]
    source.separator = layout.separator

    def whole_file() -> Iterator[Line]:
        with open_content(path) as content, open_lines(content, options.encoding, Notes()) as again:
            yield from again

    @cache
    def uses_quotes() -> bool:
        shape = layout.separator, len(found)
        return bool(options.dialect) or any(
            dialects.quotes_enclose(text, *shape) for _, text in whole_file()
        )

    dialect = options.dialect or Dialect.CSV
    if layout.separator == "\t" and not options.dialect:
        dialect = dialects.tab_dialect(
            whole_file(), found, is_windows=lines.text.newlines == "\r\n"
        )
        if dialect is not Dialect.CSV:
            source.notes.choices.add(f"--dialect {dialect}")
    rows = delimited.read_rows(lines, layout, dialect, uses_quotes)
    return tables.to_records(rows, layout.names, found, source.notes)
