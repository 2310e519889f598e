"""XMLTV as a stream of channel and airing records. Nothing is fetched, and no entity expanded."""

import gzip
import re
import zlib
from collections.abc import Iterator
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from pgreel.batch.files.options import LoadOptions
from pgreel.batch.records import Fields
from pgreel.errors import PgreelError

Element: TypeAlias = Any

CHUNK = 2**16
LARGEST_ELEMENT = 2**20
MOST_CHANNELS = 10_000
TIME = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?\s*([A-Za-z]+|[+-]\d\d:?\d\d)?")
# Only names with one meaning. IST and CST, say, have several.
OFFSETS = {
    **dict.fromkeys(["Z", "UT", "UTC", "GMT", "WET"], "Z"),
    **dict.fromkeys(["BST", "WEST", "CET", "MET"], "+01"),
    **dict.fromkeys(["CEST", "MEST", "EET"], "+02"),
    **{"EEST": "+03", "EDT": "-04", "EST": "-05", "MDT": "-06", "MST": "-07", "PDT": "-07"},
    "PST": "-08",
}
MINUTES = {"seconds": 1 / 60, "minutes": 1, "hours": 60}
FROM_ZERO = re.compile(r"\.".join([r"(\d{1,8})?(?:/\d*)?"] * 2) + r"(?:\.(\d{1,8})?(?:/\d*)?)?")
ON_SCREEN = re.compile(r"(?:S[a-z]*\.?(\d{1,4})\W?)?E[a-z]*\.?(\d{1,8})|(\d{1,4})x(\d{1,8})", re.I)
# An id of one film or episode; those of a whole series would merge its episodes.
PROGRAMME_IDS = {
    "dd_progid": r"(?:EP|MV|SP).*",
    "themoviedb.org": r"(?:movie|episode)/.*",
    "thetvdb.com": r"episode/.*",
}


def _unpacked(file: BufferedReader) -> BufferedIOBase:
    return gzip.GzipFile(fileobj=file) if str(file.name).lower().endswith(".gz") else file


def is_xml(path: Path) -> bool:
    """Unless its name says that it is a table."""
    return not {".csv", ".tsv", ".json", ".jsonl", ".ndjson"} & set(map(str.lower, path.suffixes))


def read(file: BufferedReader, options: LoadOptions, language: str) -> Iterator[tuple[int, Fields]]:
    """Each record with its line. Only a channel's has a `name`."""
    channels = 0
    try:
        for element in _children(_unpacked(file), options.encoding):
            if element.tag == "programme":
                yield (
                    element.sourceline,
                    _airing(element, language, "" if options.timezone else "Z"),
                )
            elif element.tag == "channel" and (name := _text(element, "display-name", language)):
                if (channels := channels + 1) > MOST_CHANNELS:
                    raise PgreelError(f"it has more than {MOST_CHANNELS:,} channels.")
                yield (
                    element.sourceline,
                    {"channel_id": element.get("id", "").strip(), "name": name},
                )
    except (etree.XMLSyntaxError, LookupError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise PgreelError(
            f"not a whole XML file: {error}. The old guide stays. If it is not in the encoding "
            "that it declares, give --encoding."
        ) from error


def _children(content: BufferedIOBase, encoding: str | None) -> Iterator[Element]:
    parser = etree.XMLPullParser(
        events=("start", "end"),
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    root, unfinished = None, 0
    while chunk := content.read(CHUNK):
        parser.feed(chunk)
        unfinished += len(chunk)
        for event, element in parser.read_events():
            if root is None:
                root = _checked_root(element)
            elif event == "end" and element.getparent() is root:
                yield element
                root.remove(element)
                unfinished = 0
        if unfinished > LARGEST_ELEMENT:
            raise PgreelError("it has an element of more than 1 MiB. The old guide stays.")
    parser.close()


def _checked_root(root: Element) -> Element:
    if root.tag != "tv":
        raise PgreelError(f"not XMLTV: its root is <{root.tag}>, not <tv>.")
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise PgreelError(
            "it declares entities, which pgreel does not expand. The old guide stays."
        )
    return root


def _airing(programme: Element, language: str, default_offset: str) -> Fields:
    title = _preferred(programme, "title", language)
    spoken = (title.get("lang") if title is not None else None) or None
    language = spoken or language
    length = programme.find("length")
    minutes = None
    if length is not None and re.fullmatch(r"\d{1,5}", _words(length)):
        minutes = min(int(_words(length)) * MINUTES.get(length.get("units"), 0), 1440)
    year = re.match(r"\d{4}", _text(programme, "date") or "")
    record = {
        "channel_id": programme.get("channel", "").strip(),
        "starts_at": _time(programme.get("start", ""), default_offset),
        "ends_at": _time(programme.get("stop", ""), default_offset),
        "title": _text(programme, "title", language),
        "subtitle": _text(programme, "sub-title", language),
        "synopsis": _text(programme, "desc", language),
        "language": spoken,
        "country": "|".join(_texts(programme, "country")),
        "genres": _texts(programme, "category"),
        "actors": _texts(programme, "credits/actor", "credits/presenter", "credits/guest"),
        "directors": _texts(programme, "credits/director"),
        "producers": _texts(programme, "credits/producer"),
        "languages": _texts(programme, "language", "orig-language"),
        "year": year and year[0],
        "runtime_minutes": minutes,
        "min_age": _texts(programme, "rating/value"),
    }
    return {field: value for field, value in record.items() if value} | _numbers(programme)


def _numbers(programme: Element) -> Fields:
    """xmltv_ns counts from zero, and wins over what is shown on screen."""
    found: Fields = {}
    for element in programme.iterfind("episode-num"):
        system, text = element.get("system", "onscreen"), _words(element).replace(" ", "")
        if system == "xmltv_ns" and (match := FROM_ZERO.fullmatch(text)):
            season, episode, part = (None if n is None else int(n) + 1 for n in match.groups())
            found |= _given(season=season, episode=episode, part=part if part != 1 else None)
        elif system in ("onscreen", "common", "SxxExx") and (match := ON_SCREEN.match(text)):
            found = _given(season=match[1] or match[3], episode=match[2] or match[4]) | found
        elif system in PROGRAMME_IDS and re.fullmatch(PROGRAMME_IDS[system], text):
            found.setdefault("programme_id", f"{system}:{text}"[:200])
    return found


def _given(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def _time(text: str, default_offset: str) -> str:
    """As ISO 8601. What cannot be read stays as it is, for the database to refuse."""
    if not (match := TIME.fullmatch(text.strip())):
        return text and f"{text} (XMLTV)"
    year, month, day, hour, minute, second = (part or "00" for part in match.groups()[:6])
    offset = OFFSETS.get(match[7].upper(), match[7]) if match[7] else default_offset
    return f"{year}-{month}-{day}T{hour}:{minute}:{second}{offset}"


def _words(element: Element) -> str:
    """Without child elements. An entity that only the DTD knows stays as it is written."""
    pieces = [element.text or ""]
    for child in element:
        pieces += [child.text if child.tag is etree.Entity else "", child.tail or ""]
    return " ".join("".join(pieces).split())


def _preferred(parent: Element, tag: str, language: str) -> Element:
    choices = [element for element in parent.iterfind(tag) if _words(element)]
    code = language[:2].lower()
    return min(choices, key=lambda e: e.get("lang", "")[:2].lower() != code, default=None)


def _text(parent: Element, tag: str, language: str = "") -> str | None:
    element = _preferred(parent, tag, language)
    return None if element is None else _words(element)


def _texts(parent: Element, *paths: str) -> list[str]:
    return [
        text for path in paths for element in parent.iterfind(path) if (text := _words(element))
    ]
