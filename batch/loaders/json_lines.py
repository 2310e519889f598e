"""JSON Lines, and the JSON arrays that SQL and HTTP take."""

import json
from collections.abc import Iterator

from pgreel.batch.loaders.columns import ColumnNames
from pgreel.batch.loaders.lines import LONGEST_RECORD, Lines
from pgreel.batch.loaders.records import Numbered, Record, Unreadable, to_jsonb
from pgreel.errors import PgreelError

LARGEST_ARRAY = 64 * 2**20


def read_lines(lines: Lines, columns: ColumnNames) -> Iterator[Numbered]:
    for number, text in lines:
        if len(text) > LONGEST_RECORD:
            yield number, Unreadable("the line is longer than 64 KiB", text)
        elif text.strip():
            try:
                yield number, _to_record(json.loads(text), columns)
            except (ValueError, RecursionError) as error:
                yield number, Unreadable(f"the line is not JSON: {error}", text.rstrip("\n"))
        else:
            lines.notes.other_lines["blank"] += 1


def read_array(lines: Lines, columns: ColumnNames) -> Iterator[Numbered]:
    """Records are numbered by their place in the array."""
    text = lines.text.read(LARGEST_ARRAY + 1)
    if len(text) > LARGEST_ARRAY:
        raise PgreelError("a JSON array may have 64 MiB at most. Save one record on each line.")
    try:
        values = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise PgreelError(f"the file is not JSON: {error}. Nothing was stored.") from error
    for number, value in enumerate(values, start=1):
        yield number, _to_record(value, columns)


def _to_record(value: object, columns: ColumnNames) -> Record:
    if isinstance(text := to_jsonb(value), Unreadable):
        return text
    if not isinstance(value, dict):
        return Unreadable("the record is not a JSON object", text)
    pairs = zip(columns.resolve(list(value)), value.values(), strict=True)
    return {field: cell for field, cell in pairs if field}
