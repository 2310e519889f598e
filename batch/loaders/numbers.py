"""Numbers and lengths of time, as spreadsheets and locales write them."""

import re

from pgreel.batch.loaders.options import DecimalMark

READINGS = {
    DecimalMark.POINT: re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d+))?"),
    DecimalMark.COMMA: re.compile(r"(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
ON_A_CLOCK = re.compile(r"(?:(\d{1,3}) days?,? )?(\d{1,3}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
AMOUNT = r"(\d{1,9}(?:\.\d+|,\d\d?)?) ?"
IN_UNITS = re.compile(
    rf"(?:PT?)?(?:{AMOUNT}(?:DT?|days?))? ?(?:{AMOUNT}(?:h|hrs?|hours?|std|小时|時間|시간)\.?)? ?"
    rf"(?:{AMOUNT}(?:m|mn|min|mins|minut[a-z]*|мин|分钟?|분|(?<=h\d\d)$)\.?)? ?"
    rf"(?:{AMOUNT}(?:s|secs?|seconds?|秒|초)\.?)?",
    re.I,
)


class Exact(str):
    """A number from a typed cell, whose point is never a thousands separator."""


def readings(text: str) -> dict[DecimalMark, str]:
    """The plain number that the text is, under each decimal mark that fits it."""
    return {
        mark: re.sub(r"\D", "", number[1]) + (f".{number[2]}" if number[2] else "")
        for mark, pattern in READINGS.items()
        if (number := pattern.fullmatch(text))
    }


def seconds_in(text: str) -> float | None:
    """Of 1:30:00, 90 min, 1h 30m or PT1H30M. 1:30 has two meanings, so none."""
    length = ON_A_CLOCK.fullmatch(text) or IN_UNITS.fullmatch(text)
    if not length or not any(length.groups()):
        return None
    amounts = (float(amount.replace(",", ".")) for amount in length.groups("0"))
    return sum(amount * unit for amount, unit in zip(amounts, (86400, 3600, 60, 1), strict=True))
