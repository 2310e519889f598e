"""CSV, TSV and MovieLens `::` files."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pgreel.batch.files.columns import ColumnNames
from pgreel.batch.files.lines import LONGEST_RECORD, Line, Lines
from pgreel.batch.files.options import Kind, LoadOptions
from pgreel.batch.records import Record, Unreadable
from pgreel.errors import PgreelError

SEPARATORS = (",", ";", "\t", "|", "::")
LINES_BEFORE_HEADER = 50
TOTAL_LABELS = frozenset(["Total", "TOTAL", "Grand Total"])
MOVIELENS_COLUMNS = {
    Kind.EVENTS: ["user_id", "item_id", "rating", "at"],
    Kind.ITEMS: ["item_id", "title", "genres"],
}


class Layout(NamedTuple):
    separator: str
    names: Sequence[str]


def find_layout(lines: Lines, columns: ColumnNames, options: LoadOptions) -> Layout:
    """Reads up to the header: the first line that names the needed fields, however separated."""
    head = [line for line in islice(lines, LINES_BEFORE_HEADER) if line[1].strip()]
    if not head:
        raise PgreelError("the file is empty.")
    for place, (_, text) in enumerate([] if options.columns else head):
        layouts = [Layout(separator, _split_alone(text, separator)) for separator in SEPARATORS]
        if headers := [layout for layout in layouts if columns.is_header(layout.names)]:
            lines.give_back(head[place + 1 :])
            return max(headers, key=lambda layout: sum(map(bool, map(columns.field, layout.names))))

    lines.give_back(head)
    first = head[0][1]
    names = options.columns or MOVIELENS_COLUMNS[options.kind]
    for separator in SEPARATORS if options.columns else ["::"]:
        if columns.is_header(names) and len(_split_alone(first, separator, trim=False)) == len(
            names
        ):
            return Layout(separator, names)
    needed = "item_id" if options.kind is Kind.ITEMS else "user_id and item_id"
    raise PgreelError(
        f"--columns must name {needed}, and each cell of the first line, {first.strip()[:100]!r}."
        if options.columns
        else f"no header names {needed}; the file starts with {first.strip()[:100]!r}. Rename "
        "columns with --map COLUMN=FIELD, or give --columns for a file without a header."
        + (" It looks like UTF-16: give --encoding utf-16-le." if "\0" in first else "")
    )


def _split_alone(text: str, separator: str, *, trim: bool = True) -> list[str]:
    if separator == "::":
        cells = text.split(separator)
    else:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while trim and cells and not cells[-1]:
        cells.pop()
    return cells


def read_rows(
    lines: Lines, layout: Layout, fields: Sequence[str | None]
) -> Iterator[tuple[int, Record]]:
    separator, names = layout
    width = len(names)
    for number, text in lines:
        if len(text) > LONGEST_RECORD:
            yield number, Unreadable("the line is longer than 64 KiB", text)
            continue
        if '"' in text and separator != "::":
            try:
                cells = _split_quoted((number, text), lines, separator)
            except csv.Error as error:
                yield number, Unreadable(f"a quote is out of place: {error}", text.rstrip("\n"))
                continue
        else:
            cells = text.split(separator)
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells[:width] == names:
            continue  # a blank row, or the header again where files were joined
        if cause := _row_fault(text, cells, width):
            yield number, Unreadable(cause, text.rstrip("\n"))
        else:
            pairs = zip(fields, cells, strict=False)
            yield number, {field: cell for field, cell in pairs if field and cell}


def _row_fault(text: str, cells: list[str], width: int) -> str | None:
    if "\0" in text:
        return "the record holds a NUL character"
    if cells[0] in TOTAL_LABELS and not any(map(str.isalpha, "".join(cells[1:]))):
        return "the row looks like a spreadsheet's total"
    if len(cells) != width and (len(cells) < width or any(cells[width:])):
        return f"the row has {len(cells)} cells, but there are {width} columns"
    return None


def _split_quoted(first: Line, lines: Lines, separator: str) -> list[str]:
    """Reads on while a quoted cell is open. A stray quote costs only the line that has it."""
    followers: list[Line] = []

    def record_lines() -> Iterator[str]:
        length = len(first[1])
        yield first[1].rstrip(" \n") + "\n"
        for line in lines:
            followers.append(line)
            length += len(line[1])
            if length > LONGEST_RECORD or "\0" in line[1]:
                return
            yield line[1]

    try:
        return next(
            csv.reader(record_lines(), delimiter=separator, skipinitialspace=True, strict=True)
        )
    except csv.Error:
        lines.give_back(followers)
        if separator == "\t":  # most TSV quotes nothing, so its quotes are text
            return first[1].split(separator)
        raise
