"""Cells that hold a list: in brackets, or with a separator that the column as a whole shows."""

import ast
import csv
import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from pgreel.errors import PgreelError

PEOPLE = frozenset(["actors", "directors", "producers"])
LIST_FIELDS = PEOPLE | {"genres", "languages", "packages"}

ENTITIES = r"amp|quot|apos|nbsp|#\d\d|#\d{3}|#\d{4}|#x\w\w|\wacute|\wgrave|\wtilde|\wuml"
# Neither the mark in "Kids&#39; TV" nor that in "Bo Park, Jr." parts two values.
EXACTLY = {
    ";": "".join(f"(?<!&{entity})" for entity in ENTITIES.split("|")) + ";",
    ",": r",(?! *(?:[JS]r|I+|IV|Inc|Ltd)\b\.? *(?:,|$))",
}
# From the surest to the least sure. The first that a column really uses is its separator.
BAR, SEMICOLON = re.compile(r"\|"), re.compile(rf"\||{EXACTLY[';']}")
COMMA = re.compile(rf"[|，、]| / |{EXACTLY[',']}")
SLASH = re.compile(r"\||(?<!\bN)/|/(?!A\b)")
# It has a space and does not end in an initial, or is Chinese, Japanese or Korean.
WHOLE_NAME = re.compile(r"\S+ .*(?<!\b\w\.)|.*[\u2e80-\ud7ff].*", re.S)
IN_BRACKETS = re.compile(r"""\[.*\]|\{.*\}|c?\( *(?:['"].*)?\)""", re.S)
STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?""", re.S)


def from_brackets(cell: str) -> list[object] | None:
    """As JSON, Python, NumPy, R or PostgreSQL write a list. None if the cell is no such list."""
    if not IN_BRACKETS.fullmatch(cell):
        return None
    inner = cell.removeprefix("c")[1:-1]
    with suppress(ValueError, RecursionError):
        return list(json.loads(f"[{inner}]", parse_int=str, parse_float=str))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if not STRING.sub("", inner).strip(", \n"):  # NumPy leaves out the commas
            return [ast.literal_eval(text) for text in STRING.findall(inner)]
        if inner.lstrip().startswith(("{", "'")):
            return list(json.loads(json.dumps(ast.literal_eval(f"[{inner}]"))))
    if re.search(r"[]{}[]", STRING.sub("", inner)):
        return None
    return list(
        next(csv.reader([inner.replace("\n", " ")], escapechar="\\", skipinitialspace=True))
    )


def choose_separator(field: str, cells: Iterable[str], file_has_bars: bool) -> re.Pattern[str]:
    """`cells` are a column's distinct values."""
    cells = [cell for cell in cells if not IN_BRACKETS.fullmatch(cell)]
    split_by = {
        mark: [cell for cell in cells if mark.search(cell.replace("|", ""))]
        for mark in (SEMICOLON, COMMA, SLASH)
    }
    # A mark in a few cells is a part of their text.
    few = max(map(len, split_by.values())) / 10
    if sum("|" in cell for cell in cells) > few:
        return BAR
    for mark, marked in split_by.items():
        if len(marked) <= (few if mark is not SLASH else 0):
            continue
        if _separates(mark, field, marked, cells):
            return mark
        if not file_has_bars and len(marked) * 20 > len(cells):
            raise PgreelError(
                f'{field} "{marked[0][:60]}" may be one value or several: give --list-separator '
                f"'{field}={'/' if mark is SLASH else ','}', or '{field}=|' for one. "
                "Nothing was stored."
            )
        break
    return BAR


def _separates(mark: re.Pattern[str], field: str, marked: list[str], cells: list[str]) -> bool:
    """Whether the mark parts values, unlike that in "Lee, Ann" or "Action/Adventure"."""
    if mark is SEMICOLON or (mark is COMMA and field not in PEOPLE):
        return True
    lists = [[part.strip() for part in mark.split(cell)] for cell in marked]
    if field in PEOPLE:
        return 2 * sum(map(_are_whole_names, lists)) > len(lists)
    uses = Counter(part.strip() for cell in cells for part in set(mark.split(cell)))
    return 2 * sum(any(uses[part] > 1 for part in parts) for parts in lists) > len(lists)


def _are_whole_names(parts: list[str]) -> bool:
    """Unlike "De Niro, Robert A." and "Coen, Joel, Coen, Ethan"."""
    whole = sum(bool(WHOLE_NAME.fullmatch(part)) for part in parts)
    return whole == len(parts) or (len(parts) > 2 and (len(parts) % 2 == 1 or whole > 1))
