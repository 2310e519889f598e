"""refresh, tune, rollback and worker."""

import time
from typing import Annotated

import psycopg
import typer
from psycopg.types.json import Jsonb

from pgreel.batch.worker import drive
from pgreel.cli.output import AsJson, describe_error, say, show_json, show_rows, tell
from pgreel.cli.runs import relay, run_request
from pgreel.cli.target import Database, find_target, writing
from pgreel.cli.times import At, read_time
from pgreel.database import Connection, connect, fetch_rows, fetch_value
from pgreel.errors import PgreelError

commands = typer.Typer()

Force = Annotated[bool, typer.Option("--force", help="Replace a model of newer data.")]
IDLE_SECONDS = 2


def _build(
    connection: Connection, kind: str, models: list[str], at: str | None, force: bool
) -> None:
    request = "(%s, %s, %s, %s)::reel_core.request"
    run_request(
        connection, request, kind, models, read_time(connection, at), Jsonb({"force": force})
    )


@commands.command()
def refresh(
    context: typer.Context,
    model: Annotated[
        list[str] | None, typer.Option(help="Build this one and its fallbacks. Default: auto.")
    ] = None,
    at: At = None,
    force: Force = False,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Build the models, fill the top-N tables, and publish. Exits with 1 if it was skipped."""
    with writing(context, db) as connection:
        _build(connection, "refresh", model or ["auto"], at, force)
        built = fetch_rows(connection, "SELECT * FROM reel.models WHERE version > 0 ORDER BY model")
    show_rows(built, as_json=as_json, hide=["params", "published_at"])


@commands.command()
def tune(
    context: typer.Context,
    at: At = None,
    force: Force = False,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Search models, parameters and blends on held-out data, and refresh auto with the best."""
    with writing(context, db) as connection:
        _build(connection, "tune", ["auto"], at, force)
        (choice,) = fetch_rows(connection, "SELECT * FROM reel.auto")
    if as_json:
        show_json(choice)
    else:
        say(f"auto: {choice['rejected'] or choice['why']}")


@commands.command()
def rollback(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="Default: all of the last refresh.")] = None,
    db: Database = None,
) -> None:
    """Serve the previous version again."""
    with writing(context, db) as connection:
        say("Rolled back: " + ", ".join(fetch_value(connection, "SELECT reel.rollback(%s)", model)))


@commands.command()
def worker(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Exit when no job can be taken.")] = False,
    db: Database = None,
) -> None:
    """Take the jobs that SQL calls have queued: all that needs svd, lsa or ease."""
    target = find_target(context, db)
    tell(f"Writing to {target.label}")
    connect(target).close()  # a wrong target is an error; one that goes away later is waited for
    while True:
        try:
            with connect(target) as connection:
                connection.add_notice_handler(relay)
                while (
                    run_id := fetch_value(connection, "SELECT reel_core.take_job()")
                ) or not once:
                    if run_id:
                        drive(connection, run_id)
                    else:
                        time.sleep(IDLE_SECONDS)
                return
        except (PgreelError, psycopg.Error, MemoryError) as error:
            if once:
                raise
            tell(f"Error: {describe_error(error)}")
            time.sleep(IDLE_SECONDS)
