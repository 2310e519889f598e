"""A text file's lines, numbered and bounded in length."""

import codecs
import io
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TextIO, TypeAlias

from pgreel.batch.loaders.content import Content, seems_otherwise_encoded
from pgreel.errors import PgreelError

LONGEST_RECORD = 65_536
Line: TypeAlias = tuple[int, str]


@dataclass
class Notes:
    """What reading a file has shown, beside its records."""

    lines: int | None = None  # or a workbook's rows; other formats have none
    other_lines: Counter[str] = field(default_factory=Counter)  # those that start no record
    choices: set[str] = field(default_factory=set)  # what the file settled in place of an option
    warnings: list[str] = field(default_factory=list)


class Lines:
    """Can take lines back, so that readers may look ahead."""

    def __init__(self, text: TextIO, notes: Notes) -> None:
        self.text = text
        self.notes = notes
        self._returned: deque[Line] = deque()

    def __iter__(self) -> Iterator[Line]:
        readline, notes, returned = self.text.readline, self.notes, self._returned
        while True:
            while returned:
                yield returned.popleft()
            line = rest = readline(LONGEST_RECORD + 1)
            if not line:
                return
            while len(rest) > LONGEST_RECORD and not rest.endswith("\n"):
                rest = readline(LONGEST_RECORD + 1)
            notes.lines = (notes.lines or 0) + 1
            # Files that were joined have a byte order mark wherever one of them began.
            yield notes.lines, line.removeprefix("\ufeff")

    def give_back(self, lines: Iterable[Line]) -> None:
        self._returned.extendleft(reversed(list(lines)))


@contextmanager
def open_lines(content: Content, encoding: str | None, notes: Notes) -> Iterator[Lines]:
    encoding = encoding or "utf-8"
    content.stream.seek(0)
    try:
        text = io.TextIOWrapper(content.stream, encoding)
    except LookupError:
        raise PgreelError(f"--encoding {encoding} names no text encoding.") from None
    try:
        yield Lines(text, notes)
    except UnicodeError as error:
        unread = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = (notes.lines or 0) + 1 + unread.count(b"\n")
        raise PgreelError(
            f"{_why_not_text(content, encoding, line)} Nothing was stored."
        ) from error
    finally:
        text.detach()


def _why_not_text(content: Content, encoding: str, line: int) -> str:
    if content.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if codecs.lookup(encoding).name != "utf-16":
            return f"it is UTF-16, not {encoding}: give --encoding utf-16."
    elif content.format or b"\0\0\0" in content.start:
        found = f"a {content.format} file" if content.format else "no text"
        return f"it holds {found}, which pgreel does not read. Save its records as CSV or xlsx."
    elif seems_otherwise_encoded(content, encoding):
        return (
            f"line {line} is not {encoding} text. "
            "Name the file's encoding, such as --encoding cp1252 or --encoding gbk."
        )
    return f"line {line} has a broken character, such as one cut in half. Mend that line."
