"""Dates and times, as spreadsheets and locales write them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from pgreel.batch.loaders.options import DateOrder

# Each name has its usual meaning. IST, CST and AST have none: only the operator's zone tells.
ZONE_NAMES = {
    name: offset
    for offset, names in {
        "Z": "Z UT UTC GMT WET", "+01": "BST WEST CET MET MEZ WAT",
        "+02": "CEST MEST MESZ EET SAST CAT", "+03": "EEST MSK EAT TRT", "+05": "PKT",
        "+07": "WIB ICT", "+08": "AWST HKT SGT PHT MYT", "+09": "JST KST", "+09:30": "ACST",
        "+10": "AEST", "+10:30": "ACDT", "+11": "AEDT", "+12": "NZST", "+13": "NZDT",
        "-02:30": "NDT", "-03": "ADT BRT ART", "-03:30": "NST", "-04": "EDT", "-05": "EST CDT",
        "-06": "MDT", "-07": "MST PDT", "-08": "PST AKDT", "-09": "AKST", "-10": "HST",
    }.items()
    for name in names.split()
}  # fmt: skip
ZONE = r" ?(?:(?:GMT|UTC)?(?P<offset>[+-]\d\d?(?::?\d\d)?)(?: UTC| \(.*\))?|(?P<name>[A-Z]{1,5}))?"

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ](?!24)\d\d:[\d:.]+(?:Z|[+-]\d\d(?::?\d\d)?)?)?")
COMPACT = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(\d\d)?(?!\d)")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
YEAR_LAST = re.compile(r"^([a-z]{3} +\d\d?) (\d\d:.*) (\d{4})$", re.I)
DAY_AND_CLOCK = re.compile(
    r"(?P<day>.{5,30}?)(?:(?:T|,? (?:at )?)(?P<before>上午|下午|오전|오후)? ?"
    r"(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    rf" ?(?P<half>[AP](?=\.? ?M\b))?(?(half)\.? ?M\.?){ZONE})?",
    re.I,
)
BETWEEN_PARTS = re.compile(r"(?:(?<=\d)(?:st|nd|rd|th)|(?<=sep)t\b|[-/., 年月日년월일])+", re.I)
CLEAR_FORMATS = ["%Y %m %d"] + [
    layout.replace("M", month)
    for layout in ("%d M %Y", "M %d %Y", "%Y M %d", "%d M %y", "M %d %y")
    for month in ("%b", "%B")
]
ORDERED_FORMATS = {
    DateOrder.DAY_FIRST: ["%d %m %Y", "%d %m %y"],
    DateOrder.MONTH_FIRST: ["%m %d %Y", "%m %d %y"],
    DateOrder.YEAR_FIRST: ["%y %m %d"],
}


def split_time(text: str) -> re.Match[str] | None:
    text = COMPACT.sub(lambda time: "{}-{}-{} {}:{}:{}".format(*time.groups("00")), text)
    return DAY_AND_CLOCK.fullmatch(YEAR_LAST.sub(r"\1 \3 \2", WEEKDAY.sub("", text)))


@lru_cache(maxsize=2**14)
def days(text: str) -> dict[DateOrder | None, date]:
    """The day that the text names in each order that fits it; under None if it needs no order."""
    parts = BETWEEN_PARTS.sub(" ", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)).strip()
    found: dict[DateOrder | None, date] = {}
    for order, formats in [(None, CLEAR_FORMATS), *ORDERED_FORMATS.items()]:
        for layout in formats:
            with suppress(ValueError):
                found[order] = datetime.strptime(parts, layout).date()
    return found


def to_iso(day: date, time: re.Match[str], zone_names: Mapping[str, str]) -> str:
    if time["hour"] is None:
        return day.isoformat()
    hour = int(time["hour"])
    if (half := time["half"] or time["before"]) and hour <= 12:
        hour = hour % 12 + (12 if half in ("P", "p", "下午", "오후") else 0)
    if hour == 24 and day < date.max:
        day, hour = day + timedelta(days=1), 0
    second = (time["second"] or "00").replace(",", ".")
    return f"{day}T{hour:02}:{time['minute']}:{second}{offset_of(time, zone_names)}"


def offset_of(time: re.Match[str], zone_names: Mapping[str, str]) -> str:
    """Of a match that ends in ZONE. An unknown name stays, for the database to refuse."""
    if name := time["name"]:
        return zone_names.get(name.upper()) or ZONE_NAMES.get(name.upper(), f" {name}")
    return re.sub(r"^([+-])(\d(?::?\d\d)?)$", r"\g<1>0\2", time["offset"] or "")
