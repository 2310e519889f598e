"""Respell numbers and dates, as spreadsheets and locales write them, in the database's grammar."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

from pgreel.batch.files.options import DateOrder, DecimalMark, LoadOptions
from pgreel.batch.records import Fields

NUMBER_FIELDS = frozenset(
    ["seconds", "position", "rating", "runtime_minutes", "year", "season", "episode", "min_age"]
)
TIME_FIELDS = frozenset(["at", "available_from", "available_until", "starts_at", "ends_at"])
TYPED_FIELDS = NUMBER_FIELDS | TIME_FIELDS
NO_VALUE = frozenset(["NA", "N/A", "NULL", "\\N"])

READINGS = {
    DecimalMark.POINT: re.compile(r"(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.(\d+))?"),
    DecimalMark.COMMA: re.compile(r"(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?"),
}
DURATION = re.compile(r"(\d{1,3}):([0-5]\d):([0-5]\d)")

ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:[\d:.]+(?:Z|[+-][\d:]+)?$)")
CLOCK = (
    r"(?:[T ,]+(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<offset>Z|UTC|GMT|[+-][\d:]+)?)?"
)
NUMERIC_DATE = re.compile(r"(?P<a>\d\d?)[./-](?P<b>\d\d?)[./-](?P<year>\d{4})" + CLOCK, re.I)
CLEAR_DATES = [
    re.compile(date + CLOCK, re.I)
    for date in (
        r"(?P<year>\d{4})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)",
        r"(?P<day>\d\d?)[ -](?P<month>[a-z]{3,9})[ -](?P<year>\d{4})",
        r"(?P<month>[a-z]{3,9}) (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
MONTHS = "january february march april may june july august september october november december"


class AmbiguousNumber(ValueError):
    pass


class Speller:
    """Where one value has two readings, an option decides, or else the file's other values, if
    they allow only one. `reread` goes through those, only for a file that needs it."""

    def __init__(
        self,
        options: LoadOptions,
        reread: Callable[[], Iterable[Fields]],
        *,
        points_may_group: bool,
    ) -> None:
        self._options = options
        self._reread = reread
        self._points_may_group = points_may_group

    def respell(self, record: Fields) -> None:
        for field in TYPED_FIELDS.intersection(record):
            value = record[field]
            if not isinstance(value, str) or (value.isdigit() and value.isascii()):
                continue
            value = unicodedata.normalize("NFKC", value).strip()
            if value.upper() in NO_VALUE:
                del record[field]
            else:
                record[field] = (
                    self._time(value) if field in TIME_FIELDS else self._number(field, value)
                )

    def _number(self, field: str, value: str) -> str:
        if field in ("seconds", "position") and (clock := DURATION.fullmatch(value)):
            return str(int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3]))
        readings = _readings(value)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), value)
        if field == "rating":  # no scale runs into the thousands
            return min(readings.values(), key=float)
        if self._options.decimal is None and "." in value and not self._points_may_group:
            return value
        if mark := self._options.decimal or self._decimal_mark_in_file:
            return readings[mark]
        either = " or ".join(readings.values())
        raise AmbiguousNumber(f'{field} "{value}" may be {either}: give --decimal point or comma')

    def _time(self, value: str) -> str:
        if ISO_START.match(value):
            return value
        if date := NUMERIC_DATE.fullmatch(value):
            order = self._options.date_order or self._date_order_in_file
            if order is DateOrder.DAY_FIRST:
                return _iso(date, date["b"], date["a"])
            return _iso(date, date["a"], date["b"]) if order else value
        for pattern in CLEAR_DATES:
            if date := pattern.fullmatch(value):
                return _iso(date, date["month"], date["day"])
        return value

    @cached_property
    def _decimal_mark_in_file(self) -> DecimalMark | None:
        readings = map(_readings, self._values(NUMBER_FIELDS))
        marks = {next(iter(reading)) for reading in readings if len(reading) == 1}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _date_order_in_file(self) -> DateOrder | None:
        orders = {
            DateOrder.DAY_FIRST if int(date["a"]) > 12 else DateOrder.MONTH_FIRST
            for date in map(NUMERIC_DATE.fullmatch, self._values(TIME_FIELDS))
            if date
            and min(int(date["a"]), int(date["b"])) <= 12 < max(int(date["a"]), int(date["b"]))
        }
        return orders.pop() if len(orders) == 1 else None

    def _values(self, fields: frozenset[str]) -> Iterable[str]:
        return (str(record[field]) for record in self._reread() for field in fields & record.keys())


def _readings(value: str) -> dict[DecimalMark, str]:
    """The plain number that the text is, under each decimal mark that fits it."""
    return {
        mark: re.sub(r"\D", "", number[1]) + (f".{number[2]}" if number[2] else "")
        for mark, pattern in READINGS.items()
        if (number := pattern.fullmatch(value))
    }


def _iso(date: re.Match[str], month: str, day: str) -> str:
    if not month.isdigit():
        numbers = [n for n, name in enumerate(MONTHS.split(), 1) if name.startswith(month.lower())]
        if not numbers:
            return date.string
        month = str(numbers[0])
    text = f"{date['year']}-{month:0>2}-{day:0>2}"
    if date["hour"] is None:
        return text
    hour = int(date["hour"])
    if date["half"] and hour <= 12:
        hour = hour % 12 + (12 if date["half"].upper() == "PM" else 0)
    return f"{text}T{hour:02}:{date['rest'].replace(',', '.')}{(date['offset'] or '').upper()}"
