"""A user's own data."""

import typer

from pgreel.cli.output import say, show_json
from pgreel.cli.target import Database, reading, writing
from pgreel.database import fetch_value

commands = typer.Typer()


@commands.command()
def forget(context: typer.Context, user: str, db: Database = None) -> None:
    """Erase all that is stored of a user."""
    with writing(context, db) as connection:
        say(
            f"Erased, with {fetch_value(connection, 'SELECT reel.forget_user(%s)', user):,} events."
        )


@commands.command()
def export(context: typer.Context, user: str, db: Database = None) -> None:
    """Print all that is stored of a user, as JSON."""
    with reading(context, db) as connection:
        show_json(fetch_value(connection, "SELECT reel.export_user(%s)", user))
