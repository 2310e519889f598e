from typing import Annotated

import typer
from psycopg.errors import Diagnostic

from pgreel.cli.output import AsJson, show_rows, tell
from pgreel.cli.target import Database, writing
from pgreel.cli.times import At, read_time
from pgreel.database import fetch_rows, fetch_value

commands = typer.Typer()


@commands.command()
def refresh(
    context: typer.Context,
    model: Annotated[
        list[str] | None, typer.Option(help="Build this one and its fallbacks. Default: auto.")
    ] = None,
    at: At = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a model of newer data.")] = False,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Build the models, fill the top-N tables, and publish. Exits with 1 if it was skipped."""
    with writing(context, db) as connection:
        connection.add_notice_handler(_relay)
        refresh_id = fetch_value(
            connection,
            "SELECT reel_core.plan_refresh(%s, %s, %s)",
            model or ["auto"],
            read_time(connection, at),
            force,
        )
        if refresh_id is None:
            raise typer.Exit(1)
        connection.execute("CALL reel_core.run_refresh(%s::integer)", [refresh_id])
        built = fetch_rows(connection, "SELECT * FROM reel.models WHERE version > 0 ORDER BY model")
    show_rows(built, as_json=as_json, hide=["params", "published_at"])


def _relay(notice: Diagnostic) -> None:
    tell(" ".join(filter(None, [notice.message_primary, notice.message_hint])))
