"""XMLTV as a stream of airings. Nothing is fetched, and no entity expanded."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, Any, TypeAlias

from lxml import etree

from pgreel.batch.loaders.content import Content, seems_otherwise_encoded
from pgreel.batch.loaders.episode_numbers import read_episode_numbers
from pgreel.batch.loaders.options import LoadOptions, Operator
from pgreel.batch.loaders.records import Fields, Numbered
from pgreel.batch.loaders.times import ZONE, offset_of
from pgreel.errors import PgreelError

Element: TypeAlias = Any

CHUNK = 2**16
LARGEST_ELEMENT = 2**20
MOST_CHANNELS = 10_000
TIME = re.compile(r"(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?\s*" + ZONE, re.I)
MINUTES = {"seconds": 1 / 60, "minutes": 1, "hours": 60}
BARE_MARKUP = (etree.ErrorTypes.ERR_NAME_REQUIRED, etree.ErrorTypes.ERR_ENTITYREF_SEMICOL_MISSING)
BAD_BYTES = re.compile("encoding|UTF-8|conversion", re.I)


def read(
    content: Content, options: LoadOptions, operator: Operator, channels: list[Fields]
) -> Iterator[Numbered]:
    """The airings. The channels that have a name are added to `channels`."""
    default_offset = "" if options.timezone else "Z"
    try:
        for element in _children(content.stream, options.encoding):
            if element.tag == "programme":
                yield element.sourceline, _airing(element, operator, default_offset)
            elif element.tag == "channel" and (
                name := _text(element, "display-name", operator.language)
            ):
                channels.append({"channel_id": element.get("id", "").strip(), "name": name})
                if len(channels) > MOST_CHANNELS:
                    raise PgreelError(f"it has more than {MOST_CHANNELS:,} channels.")
    except LookupError:
        raise PgreelError(f"--encoding {options.encoding} names no encoding of XML.") from None
    except etree.XMLSyntaxError as error:
        cause = _cause(error, content, options.encoding or "utf-8")
        raise PgreelError(f"{cause}. The old guide stays.") from error


def _cause(error: Any, content: Content, encoding: str) -> str:
    line = f"line {error.lineno}"
    if error.code in BARE_MARKUP:
        return f"{line} has an & or < in its text, which XML writes as &amp; and &lt;"
    if not BAD_BYTES.search(error.msg or ""):
        return f"not a whole XML file: {error.msg}"
    if seems_otherwise_encoded(content, encoding, strays=1):
        return f"{line} is not in the encoding that was declared: give --encoding, such as cp1252"
    return f"{line} has a broken character, such as one cut in half"


def _children(content: IO[bytes], encoding: str | None) -> Iterator[Element]:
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
        # lxml raises nothing for an undeclared entity, but stops there.
        for error in parser.feed_error_log.filter_from_fatals():
            cause = f"{error.message}, line {error.line}"
            raise etree.XMLSyntaxError(cause, error.type, error.line, error.column)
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


def _airing(programme: Element, operator: Operator, default_offset: str) -> Fields:
    title = _preferred(programme, "title", operator.language)
    spoken = (title.get("lang") if title is not None else None) or None
    language = spoken or operator.language
    length = programme.find("length")
    minutes = None
    if length is not None and re.fullmatch(r"\d{1,5}", _words(length)):
        minutes = min(int(_words(length)) * MINUTES.get(length.get("units"), 0), 1440)
    year = re.match(r"[12]\d{3}", _text(programme, "date") or "")
    clump = re.match(r"\s*([1-9]\d?)\s*/", programme.get("clumpidx", ""))
    record = {
        "channel_id": programme.get("channel", "").strip(),
        "starts_at": _time(programme.get("start", ""), default_offset, operator.zone_names),
        "ends_at": _time(programme.get("stop", ""), default_offset, operator.zone_names),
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
        "min_age": [
            _label(rating.get("system", ""), value)
            for rating in programme.iterfind("rating")
            for value in _texts(rating, "value")
        ],
        "clump": clump and clump[1],
    }
    numbers = read_episode_numbers(
        (element.get("system", "onscreen"), _words(element))
        for element in programme.iterfind("episode-num")
    )
    return {field: value for field, value in record.items() if value} | numbers


def _label(system: str, value: str) -> str:
    system = system.replace(":", " ").strip()
    return f"{system}:{value}" if system else value


def _time(text: str, default_offset: str, zone_names: Mapping[str, str]) -> str:
    """As ISO 8601. What cannot be read stays as it is, for the database to refuse."""
    if not (time := TIME.fullmatch(text.strip())):
        return text and f"{text} (XMLTV)"
    day = f"{time[1]}-{time[2] or '01'}-{time[3] or '01'}"
    clock = ":".join(time.groups("00")[3:6])
    return f"{day}T{clock}{offset_of(time, zone_names) or default_offset}"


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
