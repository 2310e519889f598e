"""Start a run from the command line, and see it through."""

import typer
from psycopg.errors import Diagnostic

from pgreel.batch.driver import drive
from pgreel.cli.output import tell
from pgreel.database import Connection, fetch_value


def relay(notice: Diagnostic) -> None:
    tell(". ".join(filter(None, [notice.message_primary, notice.message_hint])))


def run_request(connection: Connection, request: str, *arguments: object) -> int:
    """`request` is SQL for a reel_core.request. Exits with 1 if the run is skipped."""
    connection.add_notice_handler(relay)
    run_id: int | None = fetch_value(
        connection, f"SELECT reel_core.start_run({request}, true, NULL)", *arguments
    )
    if run_id is None:
        raise typer.Exit(1)
    drive(connection, run_id)
    return run_id
