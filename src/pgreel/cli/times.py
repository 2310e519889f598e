"""The --at option, read by the same grammar as an event's time."""

from datetime import datetime
from typing import Annotated

import typer

from pgreel.database import Connection, fetch_value
from pgreel.errors import PgreelError

At = Annotated[
    str | None, typer.Option(metavar="TIME", help="ISO 8601 or Unix time. Default: now.")
]


def read_time(connection: Connection, text: str | None, option: str = "--at") -> datetime:
    instant: datetime | None = fetch_value(
        connection,
        """SELECT CASE WHEN given IS NULL THEN now()
               ELSE reel_core.to_time(given, reel_core.setting('timezone')) END
           FROM (SELECT %s::text AS given OFFSET 0) argument""",
        text,
    )
    if instant is None:
        raise PgreelError(
            f"{option} {text} is not a time with an offset, such as 2025-01-31T20:15:00Z. "
            "Times without one need the operator's timezone setting."
        )
    return instant
