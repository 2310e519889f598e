"""The --at option, read by the same grammar as an event's time."""

from datetime import datetime
from typing import Annotated

import typer
from psycopg.types.json import Jsonb

from pgreel.database import Connection, fetch_value

At = Annotated[
    str | None, typer.Option(metavar="TIME", help="ISO 8601 or Unix time. Default: now.")
]


def read_time(connection: Connection, text: str | None, option: str = "--at") -> datetime:
    query = "SELECT coalesce(reel_core.time_in(%s, %s), now())"
    instant: datetime = fetch_value(connection, query, Jsonb({option: text}), option)
    return instant
