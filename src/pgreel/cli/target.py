"""The --db option, which may stand before or after the command."""

import os
from typing import Annotated

import typer

from pgreel.cli.output import tell
from pgreel.database import Connection, Target, locate
from pgreel.installation import connect

Database = Annotated[
    str | None,
    typer.Option(
        "--db", metavar="URL", help="A URL, or `demo`. Default: $PGREEL_DB, else the embedded one."
    ),
]


def find_target(context: typer.Context, db: str | None, *, create: bool = False) -> Target:
    named = db if db is not None else context.obj
    if named == "":
        raise typer.BadParameter("--db is empty. Is a variable unset?")
    return locate(named or os.environ.get("PGREEL_DB"), create=create)


def reading(context: typer.Context, db: str | None) -> Connection:
    return connect(find_target(context, db))


def writing(context: typer.Context, db: str | None) -> Connection:
    target = find_target(context, db)
    tell(f"Writing to {target.label}")
    return connect(target)
