"""A file's bytes, unpacked, whatever its name."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import filetype

from pgreel.errors import PgreelError

PACKINGS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "xz": lzma.open,
    "bz2": bz2.open,
}
UNPACKING_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error, BadZipFile, NotImplementedError)


class Content(NamedTuple):
    stream: IO[bytes]
    start: bytes
    format: str | None  # the usual extension of files that start so; text has none
    bytes_read: Callable[[], int]


@contextmanager
def open_content(path: Path) -> Iterator[Content]:
    with path.open("rb") as file, ExitStack() as stack:
        content = _look_at(file, file)
        packing = content.format
        try:
            if packing in PACKINGS:
                content = _look_at(stack.enter_context(PACKINGS[packing](file)), file)
            elif packing in ("zip", "xlsx"):
                content = _from_zip(stack.enter_context(ZipFile(file)), content)
            if content.format == "tar":
                raise PgreelError("it is a tar archive. Unpack it first.")
            yield content
        except UNPACKING_ERRORS as error:
            if packing is None:
                raise
            name = "gzip" if packing == "gz" else packing
            raise PgreelError(f"not a whole {name} file: {error}. Nothing was stored.") from error


def _look_at(stream: IO[bytes], file: IO[bytes]) -> Content:
    start = stream.read(8192)
    stream.seek(0)
    return Content(stream, start, filetype.guess_extension(start), file.tell)


def _from_zip(archive: ZipFile, packed: Content) -> Content:
    members = [
        m for m in archive.infolist() if not (m.filename.endswith("/") or "__MACOSX/" in m.filename)
    ]
    if "xl/workbook.xml" in archive.namelist():
        return packed._replace(format="xlsx")
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:10])
        raise PgreelError(f"it holds {len(members)} files, not one: {names}. Unpack it first.")
    try:
        return _look_at(archive.open(members[0]), packed.stream)
    except RuntimeError as error:  # a password, or a rare way of packing
        raise PgreelError(f"it cannot be unpacked: {error}. Unpack it first.") from error


def seems_otherwise_encoded(content: Content, encoding: str, strays: int = 0) -> bool:
    """For the advice on bytes that cannot be decoded. No --encoding mends a few broken characters
    among many good ones."""
    content.stream.seek(0)
    bad = beyond_ascii = 0
    while bad < 100 and (chunk := content.stream.read(2**20)):
        text = chunk.decode(encoding, "replace")
        bad += text.count("\ufffd")
        beyond_ascii += len(text) - len(text.encode("ascii", "ignore"))
    return bad > max(strays, (beyond_ascii - bad) / 10)
