from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    EVENTS = "events"
    ITEMS = "items"
    GUIDE = "guide"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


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
