"""Records on their way to the database."""

import json
from typing import Any, NamedTuple, TypeAlias

LONGEST_KEPT_TEXT = 4096


class Unreadable(NamedTuple):
    """A record that cannot be passed on as it is. The database keeps its text with the cause."""

    cause: str
    text: str

    def text_as_json(self) -> str:
        storable = self.text[:LONGEST_KEPT_TEXT].encode(errors="backslashreplace").decode()
        return json.dumps(storable.replace("\0", "\\0"))


Fields: TypeAlias = dict[str, Any]
Record: TypeAlias = Fields | Unreadable
Numbered: TypeAlias = tuple[int, Record]  # by its line, or its place in a file that has no lines


def to_jsonb(record: object) -> str | Unreadable:
    """JSON text that PostgreSQL will take. One value that it will not would spoil a whole batch."""
    try:
        text = json.dumps(record, ensure_ascii=False, allow_nan=False)
        text.encode()
    except UnicodeEncodeError:
        return Unreadable("the record holds half a surrogate pair", json.dumps(record))
    except ValueError:
        return Unreadable("the record holds NaN or an infinite number", json.dumps(record))
    if "\\u0000" in text.replace("\\\\", ""):
        return Unreadable("the record holds a NUL character", text)
    return text
