"""Records as rows of the temporary table reel_staged."""

import json
from collections.abc import Sequence
from typing import Any

from pgreel.batch.records import Fields, Record, Unreadable, to_jsonb

LONGEST_EVENT = 4096
MOVIELENS_NO_GENRES = "(no genres listed)"


def event_columns(fields: Sequence[str]) -> list[str]:
    return ["line", "fault", "original", *fields]


def event_row(number: int, record: Record, fields: Sequence[str]) -> tuple[Any, ...]:
    if isinstance(record, dict):
        try:
            length = sum(map(len, map(str.__str__, record.values())))
        except TypeError:  # JSON has more than text
            return event_row(number, _as_text(record), fields)
        if length <= LONGEST_EVENT:
            return number, None, None, *[record.get(field) or None for field in fields]
        record = Unreadable("the event is larger than 4 KiB", json.dumps(record))
    return number, record.cause, record.text_as_json(), *[None] * len(fields)


def _as_text(record: Fields) -> Record:
    for field, value in record.items():
        if isinstance(value, dict | list | bool):
            return Unreadable(f"{field} must be text or a number", json.dumps(record))
    return {field: str(value) for field, value in record.items() if value is not None}


def item_columns(fields: Sequence[str]) -> list[str]:
    return ["line", "fault", "record"]


def item_row(number: int, record: Record, fields: Sequence[str]) -> tuple[Any, ...]:
    text = record if isinstance(record, Unreadable) else _item_json(record)
    if isinstance(text, Unreadable):
        return number, text.cause, text.text_as_json()
    return number, None, text


def _item_json(item: Fields) -> str | Unreadable:
    if item.get("genres") == MOVIELENS_NO_GENRES:
        del item["genres"]
    if isinstance(item.get("attributes"), str) and item["attributes"]:
        try:
            item["attributes"] = json.loads(item["attributes"])
        except (ValueError, RecursionError) as error:
            return Unreadable(f"attributes is not JSON: {error}", json.dumps(item))
    return to_jsonb(item)
