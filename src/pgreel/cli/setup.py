"""init, status, and the ways to the database itself."""

import json
import os
import shutil
from typing import Annotated

import typer
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from pgreel.cli.output import AsJson, say, show_json, show_rows, tell
from pgreel.cli.target import Database, find_target, reading, writing
from pgreel.database import fetch_rows, fetch_value
from pgreel.embedded.binaries import find_binaries
from pgreel.embedded.server import EmbeddedServer, default_home
from pgreel.installation import connect, schema_fault
from pgreel.uninstall import uninstall as remove_from_database

commands = typer.Typer()


@commands.command()
def init(
    context: typer.Context,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a newer pgreel's routines, on the same schema.")
    ] = False,
    db: Database = None,
) -> None:
    """Install or upgrade pgreel. With no database named, create the embedded one."""
    from pgreel.install import install

    target = find_target(context, db, create=True)
    tell(f"Writing to {target.label}")
    install(target.url, tell, force=force)
    with connect(target) as connection:
        engine = fetch_value(connection, "SELECT detail FROM reel.health WHERE name = 'fast path'")
    say(f"pgreel is installed; {engine}.\nNext: pgreel load events FILE, then pgreel refresh.")


@commands.command()
def uninstall(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    db: Database = None,
) -> None:
    """Remove pgreel, its data and its scheduled jobs from the database."""
    target = find_target(context, db)
    tell(f"Writing to {target.label}")
    with connect(target, check=schema_fault) as connection:
        if not yes:
            typer.confirm("Delete all its events, items and models for good?", abort=True, err=True)
        remove_from_database(connection)
    say("pgreel is removed.")


@commands.command()
def configure(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="A model, or `operator`.")] = None,
    params: Annotated[str | None, typer.Argument(help='JSON, such as {"k": 50}.')] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Set parameters of a model or the operator; without any, list them all."""
    if params is None:
        with reading(context, db) as connection:
            query = """SELECT * FROM reel.settings WHERE model = coalesce(%s, model)
                       ORDER BY model, name"""
            return show_rows(fetch_rows(connection, query, model), as_json=as_json)
    try:
        json.loads(params)
    except ValueError as error:
        raise typer.BadParameter(f"PARAMS is not JSON: {error}") from error
    with writing(context, db) as connection:
        show_json(fetch_value(connection, "SELECT reel.configure(%s, %s)", model, params))


@commands.command()
def status(
    context: typer.Context,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning too.")] = False,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Show reel.health. Exits with 1 if it has an error, or the database does not answer."""
    with reading(context, db) as connection:
        findings = fetch_rows(connection, "SELECT * FROM reel.health")
    show_rows(findings, as_json=as_json)
    failing = ("error", "warning") if strict else ("error",)
    raise typer.Exit(any(finding["status"] in failing for finding in findings))


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context, db: Database = None) -> None:
    """Open psql on the database. Further arguments go to psql."""
    target = find_target(context, db)
    parts = conninfo_to_dict(target.url)
    # Other users can read a process's arguments, but not its environment.
    if password := parts.pop("password", None):
        os.environ["PGPASSWORD"] = str(password)
    installed = None if target.server else shutil.which("psql")
    program = installed or str(
        (target.server.binaries if target.server else find_binaries()) / "psql"
    )
    os.execv(program, [program, "--dbname", make_conninfo("", **parts), *context.args])


@commands.command()
def url(context: typer.Context, db: Database = None) -> None:
    """Print the connection URL."""
    print(find_target(context, db).url)


@commands.command()
def stop() -> None:
    """Stop the embedded server. The next command that needs it starts it again."""
    stopped = EmbeddedServer(default_home()).stop()
    tell("Stopped the embedded server." if stopped else "The embedded server is not running.")
