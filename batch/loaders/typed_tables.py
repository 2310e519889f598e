"""Workbooks and Parquet files, whose cells have types. Both libraries are slow to import."""

import json
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

from pgreel.batch.loaders.columns import ColumnNames
from pgreel.batch.loaders.lines import Notes
from pgreel.batch.loaders.numbers import Exact
from pgreel.batch.loaders.options import LoadOptions
from pgreel.batch.loaders.records import Numbered
from pgreel.batch.loaders.tables import ROWS_BEFORE_HEADER, to_records, without_empty_end
from pgreel.errors import PgreelError

LARGEST_WORKBOOK = 2**30


def read_workbook(
    stream: IO[bytes], columns: ColumnNames, options: LoadOptions, notes: Notes
) -> Iterator[Numbered]:
    """Every visible sheet that has a header. Rows are numbered on from sheet to sheet."""
    import openpyxl

    if sum(part.file_size for part in ZipFile(stream).infolist()) > LARGEST_WORKBOOK:
        raise PgreelError("a workbook may unpack to 1 GiB at most. Save it as CSV.")
    warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it could not save again
    candidates: list[list[str]] = []
    has_table = False
    try:
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            rows = _sheet_rows(sheet, notes)
            head = [] if options.columns else list(islice(rows, ROWS_BEFORE_HEADER))
            headers = [without_empty_end(cells) for _, cells in head]
            names = options.columns or next(filter(columns.is_header, headers), None)
            if not names or sheet.sheet_state != "visible":
                notes.other_lines["on other sheets"] += len(head)
                if any(headers):
                    notes.warnings.append(f"The sheet {sheet.title!r} is hidden or has no header.")
                candidates += filter(None, headers)
                continue
            has_table = True
            above = headers.index(list(names)) + 1 if headers else 0
            notes.other_lines["header"] += above
            blank = [""] * len(names)
            body = (
                (number, (cells + blank)[: len(names)], "\t".join(cells))
                for number, cells in chain(head[above:], rows)
            )
            yield from to_records(body, names, columns.resolve(names), notes)
    except (LookupError, TypeError, ValueError, SyntaxError) as error:
        raise PgreelError(f"not a whole xlsx file: {error}. Nothing was stored.") from error
    if not has_table:
        raise columns.no_header(candidates)


def _sheet_rows(sheet: Any, notes: Notes) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # many programs state them wrongly, which would cut rows off
    for row in sheet.rows:
        notes.lines = (notes.lines or 0) + 1
        yield notes.lines, list(map(_as_shown, row))


def _as_shown(cell: Any) -> str:
    if isinstance(cell.value, int) and not cell.number_format.strip("0"):  # 7, shown as 007
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.data_type == "e" and cell.value == "#N/A" else _as_text(cell.value)


def read_parquet(stream: IO[bytes], columns: ColumnNames) -> Iterator[Numbered]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise PgreelError("Parquet needs an extra: pip install 'pgreel[parquet]'") from None

    try:
        file = pyarrow.parquet.ParquetFile(stream)
        names = file.schema_arrow.names
        if not columns.is_header(names):
            raise columns.no_header([names])
        used = {n: field for n, field in zip(names, columns.resolve(names), strict=True) if field}
        number = 0
        for batch in file.iter_batches(1000, columns=list(used)):
            # Python's times have no nanoseconds.
            values = [
                (c.cast("string") if pyarrow.types.is_timestamp(c.type) else c).to_pylist()
                for c in map(batch.column, used)
            ]
            for row in zip(*values, strict=True):
                number += 1
                cells = zip(used.values(), map(_as_text, row), strict=True)
                yield number, {field: cell for field, cell in cells if cell}
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise PgreelError(f"not a readable Parquet file: {error}. Nothing was stored.") from error


def _as_text(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case float():
            return Exact(value) if value == value else ""
        case date() | time():
            return value.isoformat()
        case timedelta():
            return f"{value.total_seconds():f} s"
        case bytes():
            return value.decode()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
