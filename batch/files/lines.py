"""A file's lines, numbered and bounded in length."""

import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias

from pgreel.errors import PgreelError

LONGEST_RECORD = 65_536
Line: TypeAlias = tuple[int, str]


class Lines:
    """An iterator that can take lines back, so that readers may look ahead."""

    def __init__(self, text: TextIO, raw: io.BufferedReader) -> None:
        self.text = text
        self.bytes_read = raw.tell
        self.count = 0
        self._returned: deque[Line] = deque()

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> Line:
        if self._returned:
            return self._returned.popleft()
        line = rest = self.text.readline(LONGEST_RECORD + 1)
        if not line:
            raise StopIteration
        while len(rest) > LONGEST_RECORD and not rest.endswith("\n"):
            rest = self.text.readline(LONGEST_RECORD + 1)
        self.count += 1
        # Files that were joined have a byte order mark wherever one of them began.
        return self.count, line.removeprefix("\ufeff")

    def give_back(self, lines: Iterable[Line]) -> None:
        self._returned.extendleft(reversed(list(lines)))


@contextmanager
def open_lines(path: Path, encoding: str) -> Iterator[Lines]:
    with path.open("rb") as raw:
        content = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
        try:
            lines = Lines(io.TextIOWrapper(content, encoding), raw)
        except LookupError:
            raise PgreelError(f"--encoding {encoding} names no text encoding.") from None
        try:
            yield lines
        except UnicodeError as error:
            raise PgreelError(
                f"line {_failing_line(lines, error)} is not {encoding} text. Nothing was stored. "
                "Name the file's encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from error
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise PgreelError(f"not a whole gzip file: {error}. Nothing was stored.") from error


def _failing_line(lines: Lines, error: UnicodeError) -> int:
    unread = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    return lines.count + 1 + unread.count(b"\n")
