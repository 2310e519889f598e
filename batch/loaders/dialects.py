"""Whether a file's quotes and backslashes are text. Only the whole file tells."""

import re
from collections.abc import Iterable, Sequence

from pgreel.batch.loaders.lines import Line
from pgreel.batch.loaders.options import Dialect
from pgreel.batch.loaders.tables import fits
from pgreel.errors import PgreelError

NULL = "\\N"
ESCAPE = re.compile(r"\\(.?)")
ESCAPED = {"\\": "\\", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
QUOTED_CELL = re.compile(r' *"(?:[^"]|"")*+" *')


def unescape(cell: str) -> str:
    return ESCAPE.sub(lambda escape: ESCAPED.get(escape[1], escape[1]), cell)


def quotes_enclose(text: str, separator: str, width: int) -> bool | None:
    """What one line suggests: that its quotes enclose cells, that they are text, or neither."""
    cells = text.rstrip("\n").split(separator)
    if not (quoted := [cell for cell in cells if '"' in cell]):
        return None
    is_open = any(cell.startswith('"') and cell.count('"') % 2 for cell in quoted)
    if not fits(cells, width) or (len(cells) > width and is_open and text.count('"') % 2 == 0):
        return True
    if not all(map(QUOTED_CELL.fullmatch, quoted)):
        return False
    return quoted == cells or any('""' in cell and cell.strip('" ') for cell in quoted) or None


def tab_dialect(
    lines: Iterable[Line], fields: Sequence[str | None], *, is_windows: bool
) -> Dialect:
    """Programs write tab-separated files in all three dialects."""
    quoting = stray = 0
    has_nulls = has_doubled_backslash = has_bare_backslash = False
    escape_in_use = None
    for number, text in lines:
        if '"' in text and (enclose := quotes_enclose(text, "\t", len(fields))) is not None:
            quoting, stray = quoting + enclose, stray + (not enclose)
        for place, cell in enumerate(text.rstrip("\n").split("\t") if "\\" in text else ()):
            if cell == NULL:
                has_nulls = True
            elif "\\" in cell:
                escapes = set(ESCAPE.findall(cell))
                has_doubled_backslash |= "\\" in escapes
                has_bare_backslash |= not escapes <= ESCAPED.keys()
                if not escape_in_use and any(fields[place : place + 1]):
                    escape_in_use = f'line {number}: the backslash in "{cell[:60]}"'
    if quoting > stray or (quoting == stray > 0 and not has_nulls):
        return Dialect.CSV
    # COPY ends lines in CRLF only on a Windows server, where its nulls show it.
    if not has_bare_backslash and (has_nulls or not is_windows):
        if has_nulls or has_doubled_backslash:
            return Dialect.COPY
        if escape_in_use:
            raise PgreelError(
                f"{escape_in_use} may be text, or an escape of PostgreSQL's COPY: give --dialect "
                "plain or copy. Nothing was stored."
            )
    return Dialect.PLAIN if stray else Dialect.CSV
