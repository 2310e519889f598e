import os
import shutil
import tempfile
from contextlib import suppress
from typing import Annotated

import psycopg
import typer

from pgreel.cli.output import tell
from pgreel.cli.target import Database, find_target
from pgreel.database import Target, fetch_value, locate
from pgreel.installation import connect

commands = typer.Typer()

DEFAULT_PORT = 8000
DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)


@commands.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    workers: Annotated[
        int, typer.Option(min=1, help="Processes, with up to 8 connections each.")
    ] = DEFAULT_WORKERS,
    replica: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="PGREEL_REPLICA", help="Read lists from this standby."),
    ] = None,
    db: Database = None,
) -> None:
    """Serve the HTTP API."""
    run_server(find_target(context, db), host, port, workers, replica)


def run_server(
    target: Target, host: str, port: int, workers: int, replica: str | None = None
) -> None:
    tell(f"Serving from {target.label}")
    if replica:
        tell(f"Reading lists from {locate(replica).label}")
    with (
        connect(target, own_session=False) as connection,
        suppress(psycopg.errors.InsufficientPrivilege),
    ):
        if not fetch_value(connection, "SELECT count(*) FROM reel_core.api_keys"):
            tell("There is no key yet. Make one with: pgreel key create NAME --scope read")
    # prometheus_client reads this when it is first imported.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="pgreel-metrics-")
    from pgreel.app.server import Server

    master = os.getpid()
    try:
        Server(target.url, replica, host, port, workers).run()
    finally:
        if os.getpid() == master:  # a worker that exits passes here too
            shutil.rmtree(folder)
