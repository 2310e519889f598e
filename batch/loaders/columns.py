"""Which field a column or a JSON key stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.errors import PgreelError

MOVIELENS_NAMES = {"movieid": "item_id", "timestamp": "at"}
# One field of each group.
NEEDED = {
    Kind.EVENTS: [["user_id"], ["item_id", "channel_id"]],
    Kind.ITEMS: [["item_id"]],
    Kind.HOUSEHOLDS: [["user_id"], ["max_age", "packages", "shared"]],
    Kind.GUIDE: [["channel_id"], ["starts_at"]],
}


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """So that `User ID`, `userId` and `user_id` are one name."""
    return re.sub(r"[\W_]", "", name).casefold() or name


class ColumnNames:
    def __init__(self, fields: Sequence[str], options: LoadOptions) -> None:
        self.ignored: set[str] = set()
        self.found: set[str | None] = set()
        self._kind = options.kind
        self._constant = set(options.constants or ())
        mapped = set(options.column_map.values())
        named = {"map": mapped - {""}, "set": self._constant, "translate": options.translations}
        for option, given in named.items():
            if unknown := set(given or ()).difference(fields):
                known = ", ".join(fields)
                raise PgreelError(f"--{option}: unknown field {min(unknown)!r}; known: {known}.")
        if both := mapped & self._constant:
            raise PgreelError(f"--map and --set both give {min(both)}. Leave one out.")
        names = {name: field for name, field in MOVIELENS_NAMES.items() if field in fields}
        names |= {plain(field): field for field in fields}
        # A mapped column or a constant displaces the column that would have had its field.
        taken = mapped | self._constant
        self._known = {name: field for name, field in names.items() if field not in taken}
        self._known |= {plain(column): field for column, field in options.column_map.items()}
        self._unseen = {plain(column): column for column in options.column_map}

    def field(self, name: str) -> str | None:
        return self._known.get(plain(name)) or None

    def count_known(self, names: Sequence[str]) -> int:
        return sum(map(bool, map(self.field, names)))

    def missing(self, names: Sequence[str]) -> list[str]:
        found = self._constant | set(map(self.field, names))
        return [group[0] for group in NEEDED[self._kind] if found.isdisjoint(group)]

    def is_header(self, names: Sequence[str]) -> bool:
        return self.count_known(names) > 0 and not self.missing(names)

    def no_header(self, candidates: Sequence[Sequence[str]]) -> PgreelError:
        """Names what the likeliest of these rows lacks."""
        if not candidates:
            return PgreelError("the file is empty.")
        names = max(candidates, key=lambda names: (self.count_known(names), len(names)))
        needed = " and ".join(self.missing(names)) or "any field"
        return PgreelError(
            f"no column is named for {needed}; the file has {repr(names)[1:-1][:400]}. Rename a "
            "column with --map COLUMN=FIELD, give all records one value with --set FIELD=VALUE, "
            "or give --columns for a file without a header."
        )

    def resolve(self, names: Sequence[str]) -> list[str | None]:
        """The field of each name, or None for a name that is ignored."""
        fields = [self.field(name) for name in names]
        if self._kind is Kind.ITEMS and "userid" in set(map(plain, names)) - set(self._known):
            raise PgreelError(
                "it has a user_id, so it seems to hold events: pgreel load events FILE"
            )
        self.found.update(fields)
        for name, field in zip(names, fields, strict=True):
            self._unseen.pop(plain(name), None)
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
