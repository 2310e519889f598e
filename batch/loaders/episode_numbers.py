"""XMLTV's episode-num, in the systems that grabbers write."""

import re
from collections.abc import Iterable

from pgreel.batch.loaders.records import Fields

# Some grabbers write -1 for a number that they do not know.
FROM_ZERO = r"(?:(\d{1,8})|-1)?(?:/\d*)?"
XMLTV_NS = re.compile(rf"{FROM_ZERO}\.{FROM_ZERO}(?:\.{FROM_ZERO})?")
SEASON, EPISODE = r"(?P<season>\d{1,4})", r"(?P<episode>\d{1,8})"
ON_SCREEN = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:[ST][a-z]*\W*{SEASON}\W*)?(?:E|(?:[EÉ]p|Folge|Afl|Cap)[a-zíó]*)\W*{EPISODE}.*",
        rf"{SEASON} ?x ?{EPISODE}.*",
        rf"{SEASON} {EPISODE}",
        rf"[#(第제]? ?{EPISODE} ?(?:(?:[/:]|of) ?\d+)?[)회화集話期.]?",
    )
]
# Gracenote's: the kind, the show, the episode, and from one grabber the part.
DD_PROGID = re.compile(r"(EP|SH|MV|SP)(\d{8})\.?\d{4}(?:\.(\d{1,3})/\d+)?")
# An id of one film or episode; those of a whole series would merge its episodes.
PROGRAMME_IDS = {
    "dd_progid": r"(?:EP|MV|SP).*",
    "themoviedb.org": r"(?:movie|episode)/.*",
    "thetvdb.com": r"episode/.*",
}


def read_episode_numbers(numbers: Iterable[tuple[str, str]]) -> Fields:
    """From each number's system and text. xmltv_ns wins over what is shown on screen."""
    found: Fields = {}
    for system, text in numbers:
        joined = text.replace(" ", "")
        if system == "xmltv_ns" and (match := XMLTV_NS.fullmatch(joined)):
            season, episode, part = (None if n is None else int(n) + 1 for n in match.groups())
            found |= _given(season=season, episode=episode, part=part if part != 1 else None)
        elif system in ("onscreen", "common", "SxxExx"):
            shown = (pattern.fullmatch(text[:100]) for pattern in ON_SCREEN)
            found = next((_given(**match.groupdict()) for match in shown if match), {}) | found
        elif system in PROGRAMME_IDS and re.fullmatch(PROGRAMME_IDS[system], joined):
            found.setdefault("programme_id", f"{system}:{joined}"[:200])
        if system == "dd_progid" and (match := DD_PROGID.fullmatch(joined)):
            show = f"{system}:{match[2]}" if match[1] in ("EP", "SH") else None
            found |= _given(show_id=show, part=int(match[3]) + 1 if int(match[3] or 0) else None)
    return found


def _given(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}
