"""CSV, TSV, PostgreSQL's COPY text and MovieLens `::` files."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pgreel.batch.loaders.columns import ColumnNames
from pgreel.batch.loaders.dialects import NULL, unescape
from pgreel.batch.loaders.lines import LONGEST_RECORD, Line, Lines
from pgreel.batch.loaders.options import Dialect, Kind, LoadOptions
from pgreel.batch.loaders.records import Unreadable
from pgreel.batch.loaders.tables import ROWS_BEFORE_HEADER, Row, fits, without_empty_end
from pgreel.errors import PgreelError

SEPARATORS = (",", ";", "\t", "|", "::")
MOVIELENS_COLUMNS = {
    Kind.EVENTS: ["user_id", "item_id", "rating", "at"],
    Kind.ITEMS: ["item_id", "title", "genres"],
}


class Layout(NamedTuple):
    separator: str
    names: Sequence[str]


def find_layout(lines: Lines, columns: ColumnNames, options: LoadOptions) -> Layout:
    """Reads up to the header: the first line that names the needed fields, however separated."""
    head = list(islice(lines, ROWS_BEFORE_HEADER))
    filled = [line for line in head if line[1].strip()]
    candidates: list[Sequence[str]] = []
    for number, text in [] if options.columns else filled:
        layouts = [Layout(mark, without_empty_end(_split_alone(text, mark))) for mark in SEPARATORS]
        if headers := [layout for layout in layouts if columns.is_header(layout.names)]:
            lines.give_back(head[number:])
            lines.notes.other_lines["header"] += number
            return max(headers, key=lambda layout: columns.count_known(layout.names))
        if not candidates or any(columns.count_known(layout.names) for layout in layouts):
            candidates += [layout.names for layout in layouts]

    lines.give_back(head)
    names = options.columns or MOVIELENS_COLUMNS.get(options.kind, [])
    fitting = [
        separator
        for _, text in filled
        for separator in (SEPARATORS if options.columns else ["::"])
        if len(names) in (len(_split_alone(text, separator)), text.count(separator) + 1)
    ]
    if fitting and columns.is_header(names):
        return Layout(max(fitting, key=fitting.count), names)
    if filled and filled[0][1].count("\0") * 3 > len(filled[0][1]):
        raise PgreelError("it looks like UTF-16: give --encoding utf-16-le, or utf-16-be.")
    if filled and options.columns:
        raise PgreelError(
            f"--columns must name {' and '.join(columns.missing(names)) or 'each cell'}; "
            f"the first line is {filled[0][1].strip()[:100]!r}."
        )
    raise columns.no_header(candidates)


def _split_alone(text: str, separator: str) -> list[str]:
    if separator == "::":
        return [cell.strip() for cell in text.split(separator)]
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def read_rows(
    lines: Lines, layout: Layout, dialect: Dialect, uses_quotes: Callable[[], bool]
) -> Iterator[Row]:
    separator = layout.separator
    has_quotes = dialect is Dialect.CSV and separator != "::"
    for number, text in lines:
        if len(text) > LONGEST_RECORD:
            yield number, Unreadable("the line is longer than 64 KiB", text), text
            continue
        if "\0" in text:
            yield number, Unreadable("the record holds a NUL character", text.rstrip("\n")), text
            continue
        if has_quotes and '"' in text:
            try:
                cells = _split_quoted(text, lines, layout, uses_quotes)
            except csv.Error as error:
                yield (
                    number,
                    Unreadable(f"a quote is out of place: {error}", text.rstrip("\n")),
                    text,
                )
                continue
        else:
            cells = text.split(separator)
        cells = list(map(str.strip, cells))
        if NULL in cells:
            lines.notes.choices.add("\\N is empty")
            cells = ["" if cell == NULL else cell for cell in cells]
        if dialect is Dialect.COPY and "\\" in text:
            cells = [unescape(cell).strip() for cell in cells]
        yield number, cells, text


def _split_quoted(
    first: str, lines: Lines, layout: Layout, uses_quotes: Callable[[], bool]
) -> list[str]:
    """Reads on while a quoted cell is open. A stray quote costs only the line that has it."""
    separator, names = layout
    followers: list[Line] = []

    def record_lines() -> Iterator[str]:
        length = len(first)
        yield first if first.count('"') % 2 else first.rstrip(" \n")
        for line in lines:
            followers.append(line)
            length += len(line[1])
            if length > LONGEST_RECORD or "\0" in line[1]:
                return
            yield line[1]

    try:
        cells = next(
            csv.reader(record_lines(), delimiter=separator, skipinitialspace=True, strict=True)
        )
        if followers and not fits(cells, len(names)):
            raise csv.Error("it does not close on its line")
    except csv.Error:
        lines.give_back(followers)
        if separator == "\t":  # between tabs, a quote that encloses nothing is text
            return first.split(separator)
        raise
    if followers:
        spanned = [first, *(text for _, text in followers)]
        if (
            all(text.count(separator) + 1 == len(names) > 2 for text in spanned)
            and not uses_quotes()
        ):
            raise PgreelError(
                f"lines {followers[0][0] - 1} to {followers[-1][0]} may be one record in quotes, "
                "or a record each: give --dialect csv or plain. Nothing was stored."
            )
        lines.notes.other_lines["within quotes"] += len(followers)
    return cells
