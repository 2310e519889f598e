import os
from typing import Annotated

import typer

from pgreel.cli.output import tell
from pgreel.cli.target import Database, find_target
from pgreel.database import Target, connect, fetch_value

commands = typer.Typer()

DEFAULT_PORT = 8000
DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)


@commands.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    workers: Annotated[
        int, typer.Option(min=1, help="Processes, with up to 4 connections each.")
    ] = DEFAULT_WORKERS,
    db: Database = None,
) -> None:
    """Serve the HTTP API."""
    run_server(find_target(context, db), host, port, workers)


def run_server(target: Target, host: str, port: int, workers: int) -> None:
    from pgreel.app.server import Server

    tell(f"Serving from {target.label}")
    with connect(target) as connection:
        if not fetch_value(connection, "SELECT count(*) FROM reel_core.api_keys"):
            tell("There is no key yet. Make one with: pgreel key create NAME --scope read")
    Server(target.url, host, port, workers).run()
