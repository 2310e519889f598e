"""Respell a record's values in the database's grammar."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cached_property

from pgreel.batch.loaders import lists, numbers, times
from pgreel.batch.loaders.columns import plain
from pgreel.batch.loaders.lines import Notes
from pgreel.batch.loaders.options import DateOrder, DecimalMark, LoadOptions
from pgreel.batch.loaders.records import Fields

SECONDS_IN_UNIT = {"seconds": 1, "position": 1, "minutes": 60, "runtime_minutes": 60}
NUMBER_FIELDS = frozenset(
    [*SECONDS_IN_UNIT, "rating", "year", "season", "episode", "part", "max_age"]
)
PAST_FIELDS = frozenset(["at", "ended_at"])
TIME_FIELDS = PAST_FIELDS | {"available_from", "available_until", "starts_at", "ends_at"}
# A user or a title may be called NA, but to share it as one of these would tie records together.
LINK_FIELDS = frozenset(["series_id", "programme_id", "event_id", "playback_id", "request_id"])
NO_VALUE = frozenset(["NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "NaT", "\\N"])
NO_GENRES = "(no genres listed)"  # MovieLens
NO_RUNTIME = re.compile(r"\d+ (?:season|episode)s?", re.I)
YEAR_FIRST = re.compile(r"\(?(\d{4})(?:-\d\d-\d\d(?:[T ].*)?| ?[-–] ?(?:\d{4})?)?\)?")
OTHER_GRADES = re.compile(
    r"(?:RTC|MX|Mexico):.*|(?!advisory:)(?:.*:)?(?:AA?|B(?:-?15)?|D|ATP)", re.I
)
OTHER_WORDS = {
    "kind": {
        "movie": "film feature featurefilm tvmovie tvfilm short shortfilm tvshort",
        "series": "show tv tvshow tvseries serie serial miniseries tvminiseries",
        "episode": "tvepisode",
        "programme": "program tvprogram tvprogramme tvspecial",
        "clip": "trailer teaser",
    },
    "type": {
        "play": "played playback watch watched view viewed viewing stream streamed",
        "purchase": "purchased buy bought rent rented rental",
        "rating": "rate rated",
        "like": "liked thumbsup",
        "dislike": "disliked thumbsdown",
        "live": "livetv linear",
    },
}
WORDS = {
    field: {word: ours for ours, words in meanings.items() for word in [ours, *words.split()]}
    for field, meanings in OTHER_WORDS.items()
}
SCALAR_FIELDS = NUMBER_FIELDS | TIME_FIELDS | LINK_FIELDS | {*WORDS, "min_age", "shared"}
CELLS_TO_JUDGE_BY = 20_000


class Unclear(ValueError):
    pass


class Speller:
    """Where one value has two readings, an option decides, or else the file's other values, if
    they allow only one. `reread` goes through those, only for a file that needs it."""

    def __init__(
        self,
        options: LoadOptions,
        zone_names: Mapping[str, str],
        reread: Callable[[], Iterable[Fields]],
        notes: Notes,
        *,
        points_may_group: bool,
    ) -> None:
        self._options = options
        self._zone_names = zone_names
        self._reread = reread
        self._notes = notes
        self._points_may_group = points_may_group

    def respell(self, record: Fields, fields: Iterable[str]) -> None:
        for field in fields:
            value = record.get(field)
            if value is None:
                continue
            if field in lists.LIST_FIELDS:
                value = self._list(field, value)
            elif field == "min_age":
                value = self._age(value)
            elif field in TIME_FIELDS:
                value = str(value) if type(value) is int else value
                # Unix time has 9, 10 or 13 digits, and 20240516 is a day.
                if type(value) is str and not (len(value) in (9, 10, 13) and value.isdigit()):
                    value = self._scalar(field, value)
            elif type(value) is str and not (value.isdigit() and value.isascii()):
                value = self._scalar(field, value)
            if value is None:
                del record[field]
            else:
                record[field] = value

    def _scalar(self, field: str, value: str) -> str | None:
        if field in LINK_FIELDS:
            if value not in NO_VALUE:
                return value
            self._notes.choices.add(f"{value} is empty")
            return None
        value = unicodedata.normalize("NFKC", value).strip()
        if value in NO_VALUE or value.upper() in NO_VALUE:
            return None
        if field in TIME_FIELDS:
            return value if times.ISO.fullmatch(value) else self._time(field, value)
        if field in WORDS:
            return WORDS[field].get(plain(value), value)
        if field == "runtime_minutes" and NO_RUNTIME.fullmatch(value):
            return None
        if field == "year" and (year := YEAR_FIRST.fullmatch(value)):
            return year[1]
        if field == "year" and len(years := {d.year for d in times.days(value).values()}) == 1:
            return str(years.pop())
        return self._number(field, value)

    def _number(self, field: str, value: str) -> str:
        readings = numbers.readings(value)
        if not readings and field in SECONDS_IN_UNIT:
            if re.fullmatch(r"\d+:\d\d", value):
                raise Unclear(
                    f'{field} "{value}" may begin with hours or minutes: write it like 1:30:00'
                )
            seconds = numbers.seconds_in(value)
            return value if seconds is None else f"{seconds / SECONDS_IN_UNIT[field]:f}"
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), value)
        if field == "rating":  # no scale runs into the thousands
            return min(readings.values(), key=float)
        if field == "year":  # which has no fraction
            return max(readings.values(), key=float)
        if self._options.decimal is None and "." in value and not self._points_may_group:
            return value
        if mark := self._options.decimal or self._decimal_mark_in_file:
            return readings[mark]
        either = " or ".join(readings.values())
        raise Unclear(f'{field} "{value}" may be {either}: give --decimal point or comma')

    def _time(self, field: str, value: str) -> str:
        """What cannot be read stays as it is, for the database to refuse."""
        if value.isdigit() and len(value) in (16, 19):  # Unix time in micro- or nanoseconds
            return f"{value[:10]}.{value[10:]}"
        if not ((time := times.split_time(value)) and (days := times.days(time["day"]))):
            return value
        order = None if None in days else self._options.date_order or self._date_order_in_file
        if order in days:
            return times.to_iso(days[order], time, self._zone_names)
        if order:
            raise Unclear(f'{field} "{value}" is no date in the order {order}')
        return value

    def _age(self, value: object) -> object:
        if isinstance(value, str) and (labels := lists.from_brackets(value)) is not None:
            value = labels
        if isinstance(value, list):
            return [label for label in map(self._age, value) if label is not None]
        label = (self._options.translations or {}).get("min_age", {}).get(str(value), value)
        return self._label(label) if isinstance(label, str) else label

    def _label(self, label: str) -> str | None:
        if label == "C" and not self._grades_by_letter:
            self._notes.choices.add("the label C is for children")
            return "CHVRS:C"
        return self._scalar("min_age", label)

    @cached_property
    def _grades_by_letter(self) -> bool:
        """C is for children in Canada and Australia, but for adults where it follows A and B."""
        ages = (record.get("min_age") for record in self._reread())
        labels = (str(label) for age in ages for label in (age if isinstance(age, list) else [age]))
        return any(map(OTHER_GRADES.fullmatch, labels))

    def _list(self, field: str, value: object) -> object:
        if value == "" or not isinstance(value, str | list):
            return value
        entries = value if isinstance(value, list) else lists.from_brackets(value)
        was_list = entries is not None
        if entries is None:
            entries = list(self._separator(field, str(value)).split(str(value)))
        words = (self._options.translations or {}).get(field, {})
        # NA may be North America, and a title that loses its package is open to all.
        no_value = NO_VALUE - {"NA"} if field == "packages" else NO_VALUE
        kept = []
        for entry in entries:
            entry = entry.get("name", entry) if isinstance(entry, dict) else entry
            if isinstance(entry, str):
                entry = words.get(entry.strip(), entry.strip())
            if entry not in (None, "", NO_GENRES, *no_value):
                kept.append(entry)
        return kept if kept or was_list else None

    def _separator(self, field: str, value: str) -> re.Pattern[str]:
        given = self._options.list_separators or {}
        if mark := given.get(field, given.get("*")):
            return re.compile(lists.EXACTLY.get(mark) or re.escape(mark))
        return self._separators_in_file[field] if re.search("[,;/，、]", value) else lists.BAR

    @cached_property
    def _separators_in_file(self) -> Mapping[str, re.Pattern[str]]:
        columns: dict[str, dict[str, None]] = defaultdict(dict)
        for field, value in self._values(lists.LIST_FIELDS):
            if len(columns[field]) < CELLS_TO_JUDGE_BY:
                columns[field][value[:1000]] = None
        has_bars = any("|" in cell for cells in columns.values() for cell in cells)
        undecided = columns.keys() - (self._options.list_separators or {})
        return {f: lists.choose_separator(f, columns[f], has_bars) for f in sorted(undecided)}

    @cached_property
    def _decimal_mark_in_file(self) -> DecimalMark | None:
        readings = (numbers.readings(value) for _, value in self._values(NUMBER_FIELDS))
        marks = {next(iter(reading)) for reading in readings if len(reading) == 1}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _date_order_in_file(self) -> DateOrder | None:
        orders = set(DateOrder)
        for field, value in self._values(TIME_FIELDS):
            time = times.split_time(unicodedata.normalize("NFKC", value))
            if time and (days := times.days(time["day"])) and None not in days:
                orders &= days.keys()
                year_first = days.get(DateOrder.YEAR_FIRST, date.min)
                if field in PAST_FIELDS and year_first.year > date.today().year + 1:
                    orders.discard(DateOrder.YEAR_FIRST)
        return orders.pop() if len(orders) == 1 else None

    def _values(self, fields: frozenset[str]) -> Iterable[tuple[str, str]]:
        for record in self._reread():
            for field in fields & record.keys():
                if isinstance(record[field], str | float):
                    yield field, str(record[field])
