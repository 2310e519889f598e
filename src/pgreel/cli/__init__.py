"""The `pgreel` command."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import psycopg
import typer

from pgreel.cli import demo, evaluate, keys, lift, lists, load, models, serve, setup, users, worker
from pgreel.cli.output import describe_error, tell
from pgreel.cli.target import Database
from pgreel.errors import PgreelError

cli = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in demo, setup, load, models, worker, lists, users, evaluate, lift, serve:
    cli.add_typer(module.commands)
cli.add_typer(keys.commands, name="key")


def _show_version(wanted: bool) -> None:
    if wanted:
        print("pgreel", version("pgreel"))
        raise typer.Exit


@cli.callback()
def common(
    context: typer.Context,
    db: Database = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the release.")
    ] = False,
) -> None:
    """A recommender for TV and video operators that runs inside PostgreSQL."""
    context.obj = db


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="pgreel")
    except (PgreelError, psycopg.Error, OSError, UnicodeEncodeError) as error:
        tell(f"Error: {describe_error(error)}")
        sys.exit(1)
