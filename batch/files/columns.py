"""Which field a column or a JSON key stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pgreel.batch.files.options import Kind, LoadOptions
from pgreel.errors import PgreelError

MOVIELENS_NAMES = {"movieid": "item_id", "timestamp": "at"}


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """So that `User ID`, `userId` and `user_id` are one name."""
    return re.sub(r"[\W_]", "", name).casefold() or name


class ColumnNames:
    def __init__(self, fields: Sequence[str], options: LoadOptions) -> None:
        self.fields = fields
        self.ignored: set[str] = set()
        self._kind = options.kind
        self._known = {name: field for name, field in MOVIELENS_NAMES.items() if field in fields}
        self._known |= {_plain(field): field for field in fields}
        for column, field in options.column_map.items():
            if field and field not in fields:
                known = ", ".join(fields)
                raise PgreelError(f"--map {column}={field}: unknown field; known: {known}.")
        # A mapped column displaces the one that would have had its field.
        taken = set(options.column_map.values())
        self._known = {name: field for name, field in self._known.items() if field not in taken}
        self._known |= {_plain(column): field for column, field in options.column_map.items()}
        self._unseen = {_plain(column): column for column in options.column_map}

    def field(self, name: str) -> str | None:
        return self._known.get(_plain(name)) or None

    def is_header(self, names: Sequence[str]) -> bool:
        found = set(map(self.field, names))
        if self._kind is Kind.ITEMS:
            return "item_id" in found
        if self._kind is Kind.GUIDE:
            return {"channel_id", "starts_at"} <= found
        return "user_id" in found and bool(found & {"item_id", "channel_id"})

    def resolve(self, names: Sequence[str]) -> list[str | None]:
        """The field of each name, or None for a name that is ignored."""
        fields = [self.field(name) for name in names]
        if self._kind is Kind.ITEMS and "userid" in set(map(_plain, names)) - set(self._known):
            raise PgreelError(
                "it has a user_id, so it seems to hold events: pgreel load events FILE"
            )
        for name, field in zip(names, fields, strict=True):
            self._unseen.pop(_plain(name), None)
            if field is None and name and len(self.ignored) < 100:
                self.ignored.add(name)
            elif field and fields.count(field) > 1:
                twins = " and ".join(repr(other) for other in names if self.field(other) == field)
                raise PgreelError(f"{twins} both mean {field}. Choose with --map COLUMN={field}.")
        return fields

    def check_map_was_used(self) -> None:
        if self._unseen:
            missing = ", ".join(map(repr, self._unseen.values()))
            raise PgreelError(f"--map names {missing}, which the file lacks. Nothing was stored.")
