from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    EVENTS = "events"
    ITEMS = "items"
    HOUSEHOLDS = "households"
    GUIDE = "guide"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class Dialect(StrEnum):
    CSV = "csv"  # quotes enclose a cell
    COPY = "copy"  # PostgreSQL's text format: backslashes escape
    PLAIN = "plain"  # quotes and backslashes are text


@dataclass(frozen=True)
class LoadOptions:
    """What a file cannot say about itself."""

    kind: Kind
    column_map: Mapping[str, str] = field(default_factory=dict)
    columns: Sequence[str] | None = None
    encoding: str | None = None  # UTF-8, or what an XML file declares
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    timezone: str | None = None
    rating_max: float | None = None
    dialect: Dialect | None = None
    list_separators: Mapping[str, str] | None = None  # by field, or * for any
    constants: Mapping[str, str] | None = None  # by field
    translations: Mapping[str, Mapping[str, str]] | None = None  # by field, then the file's value
    reading: str | None = None  # a load replaces only those of its file that have the same name


@dataclass(frozen=True)
class Operator:
    """What the database knows that bears on reading a file."""

    language: str
    zone_names: Mapping[str, str]  # those that its time zone uses, such as CET, with their offsets
