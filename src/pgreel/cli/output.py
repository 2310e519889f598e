"""Results go to standard output, all else to standard error. Users' text is never markup."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

import psycopg
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

LACKS_DUTY = re.compile("permission denied for (function|procedure|view|schema reel)")

results = Console()
messages = Console(stderr=True)


def plain(text: str) -> Text:
    """With control characters spelled out, so that a title cannot steer the terminal."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text))


def say(text: str) -> None:
    results.print(plain(text), soft_wrap=True)


def tell(text: str) -> None:
    messages.print(plain(text), soft_wrap=True)


def show_json(value: object) -> None:
    print(json.dumps(value, default=lambda time: time.isoformat()))


def show_rows(
    rows: Sequence[Mapping[str, Any]], *, as_json: bool = False, hide: Sequence[str] = ()
) -> None:
    if as_json:
        return show_json(rows)
    if not rows:
        return say("(no rows)")
    names = [n for n in rows[0] if n not in hide and any(row[n] is not None for row in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in names:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(plain(_cell(row[name])) for name in names))
    # Folding lines is for a screen; a pipe gets each row whole.
    Console(width=None if results.is_terminal else 10_000).print(table)


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.0f}" if value >= 1000 else f"{value:.3g}"
        case datetime():
            return value.isoformat(" ", "minutes")
        case list():
            return ", ".join(map(str, value))
        case dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def describe_error(error: Exception) -> str:
    if isinstance(error, psycopg.Error) and error.diag.message_primary:
        is_bad_text = isinstance(error, psycopg.errors.InvalidTextRepresentation)
        detail = error.diag.message_detail if is_bad_text else None
        hint = error.diag.message_hint
        if LACKS_DUTY.match(error.diag.message_primary):
            hint = "This role lacks the duty for that. pgreel's owner gives it: reel.set_duties."
        return "\n".join(filter(None, [error.diag.message_primary, detail, hint]))
    return str(error).strip()
