"""Rows of cells as records, whether from text or from a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from pgreel.batch.loaders.lines import Notes
from pgreel.batch.loaders.records import Numbered, Unreadable

Row: TypeAlias = tuple[int, list[str] | Unreadable, str]  # its number, cells and text

ROWS_BEFORE_HEADER = 50
TOTAL_LABELS = frozenset(["Total", "TOTAL", "Grand Total"])


def to_records(
    rows: Iterable[Row], names: Sequence[str], fields: Sequence[str | None], notes: Notes
) -> Iterator[Numbered]:
    width = len(names)
    used = [(field, place) for place, field in enumerate(fields) if field]
    for number, cells, text in rows:
        if isinstance(cells, Unreadable):
            yield number, cells
        elif not any(cells):
            notes.other_lines["blank"] += 1
        elif cells[0] == names[0] and cells[:width] == names:  # where files were joined
            notes.other_lines["header"] += 1
        elif cells[0] in TOTAL_LABELS and not any(map(str.isalpha, "".join(cells[1:]))):
            cause = "the row looks like a spreadsheet's total"
            yield number, Unreadable(cause, text.rstrip("\n"))
        elif len(cells) != width and not fits(cells, width):
            cause = f"the row has {len(cells)} cells, but there are {width} columns"
            yield number, Unreadable(cause, text.rstrip("\n"))
        else:
            yield number, {field: cells[place] for field, place in used if cells[place]}


def fits(cells: Sequence[str], width: int) -> bool:
    return len(cells) >= width and not any(map(str.strip, cells[width:]))


def without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((place for place, cell in enumerate(cells, 1) if cell), default=0)]
