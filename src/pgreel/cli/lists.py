"""recommend and similar."""

from typing import Annotated

import typer

from pgreel.cli.output import AsJson, show_rows
from pgreel.cli.target import Database, reading
from pgreel.cli.times import At, read_time
from pgreel.database import fetch_rows


def _list_command(function: str, subject_name: str, summary: str) -> typer.Typer:
    command = typer.Typer()

    @command.command(function.removesuffix("_items"), help=summary)
    def show_list(
        context: typer.Context,
        subject: Annotated[str, typer.Argument(metavar=subject_name)],
        n: Annotated[int, typer.Option("-n", "--n", min=1, max=1000, help="How many.")] = 5,
        model: str = "auto",
        at: At = None,
        filters: Annotated[
            str, typer.Option("--context", metavar="JSON", help='Such as {"max_age": 12}.')
        ] = "{}",
        db: Database = None,
        as_json: AsJson = False,
    ) -> None:
        with reading(context, db) as connection:
            query = f"SELECT * FROM reel.{function}(%s, %s, %s, %s, %s)"
            rows = fetch_rows(
                connection, query, subject, n, model, read_time(connection, at), filters
            )
        show_rows(rows, as_json=as_json, hide=["because_item_id"])

    return command


commands = typer.Typer()
commands.add_typer(_list_command("recommend", "USER", "Show a household's recommendations."))
commands.add_typer(_list_command("similar_items", "ITEM", "Show the titles most like an item."))
