"""refresh, tune, rollback, cancel and tick."""

from typing import Annotated

import typer
from psycopg.types.json import Jsonb

from pgreel.cli.output import AsJson, say, show_json, show_rows, tell
from pgreel.cli.runs import run_request
from pgreel.cli.target import Database, writing
from pgreel.cli.times import At, read_time
from pgreel.database import Connection, fetch_rows, fetch_value

commands = typer.Typer()

Force = Annotated[bool, typer.Option("--force", help="Replace a model of newer data.")]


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
        findings = fetch_rows(connection, "SELECT * FROM reel.health WHERE status <> 'ok'")
    show_rows(built, as_json=as_json, hide=["params", "published_at"])
    for finding in findings:
        tell("Health, {name}: {detail}. {remedy}".format(**finding))


@commands.command()
def tune(
    context: typer.Context,
    at: At = None,
    force: Force = False,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Search the models' parameters and fit the ranker on held-out data, and refresh auto."""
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
def cancel(
    context: typer.Context,
    run_id: Annotated[int | None, typer.Argument(help="Default: all that are running.")] = None,
    db: Database = None,
) -> None:
    """Stop a refresh, tuning or evaluation."""
    with writing(context, db) as connection:
        runs = fetch_value(connection, "SELECT reel.cancel(%s::integer)", run_id)
    say("Cancelled run " + ", ".join(map(str, runs)))


@commands.command()
def tick(context: typer.Context, at: At = None, db: Database = None) -> None:
    """Turn the events that have arrived into ratings, and expire what is old."""
    with writing(context, db) as connection:
        instant = read_time(connection, at) if at else None
        connection.execute("CALL reel.tick(coalesce(%s, now()))", [instant])
