"""recommend, similar, whats-on and home."""

from itertools import groupby
from typing import Annotated, Any

import typer

from pgreel.cli.output import AsJson, say, show_json, show_rows, tell
from pgreel.cli.target import Database, reading
from pgreel.cli.times import At, read_time
from pgreel.database import fetch_rows

Length = Annotated[int, typer.Option("-n", "--n", min=1, max=1000, help="How many.")]
Filters = Annotated[str, typer.Option("--context", metavar="JSON", help='Such as {"max_age": 12}.')]


def _list_command(function: str, subject_name: str, summary: str) -> typer.Typer:
    command = typer.Typer()

    @command.command(function.removesuffix("_items"), help=summary)
    def show_list(
        context: typer.Context,
        subject: Annotated[str, typer.Argument(metavar=subject_name)],
        n: Length = 5,
        model: str = "auto",
        at: At = None,
        filters: Filters = "{}",
        db: Database = None,
        as_json: AsJson = False,
    ) -> None:
        with reading(context, db) as connection:
            query = f"SELECT * FROM reel.{function}(%s, %s, %s, %s, %s)"
            rows = fetch_rows(
                connection, query, subject, n, model, read_time(connection, at), filters
            )
        show_rows(rows, as_json=as_json, hide=["because_item_id", "promoted"])
        if model != "auto" and rows and all(row["source"] != model for row in rows):
            tell(f"No row is from {model}. If it is not built yet: pgreel refresh --model {model}")

    return command


def _screen_command(function: str, summary: str) -> typer.Typer:
    command = typer.Typer()

    @command.command(function.replace("_", "-"), help=summary)
    def show(
        context: typer.Context,
        user: str,
        n: Length = 5,
        at: At = None,
        filters: Filters = "{}",
        db: Database = None,
        as_json: AsJson = False,
    ) -> None:
        with reading(context, db) as connection:
            query = f"SELECT * FROM reel.{function}(%s, %s, %s, %s)"
            tiles = fetch_rows(connection, query, user, n, read_time(connection, at), filters)
        (show_json if as_json else show_screen)(tiles)

    return command


def show_screen(tiles: list[dict[str, Any]]) -> None:
    shown = "item_id", "title", "position", "channel_id", "starts_at", "source", "reason"
    if not tiles:
        show_rows([])
    for (_, heading), row in groupby(tiles, lambda t: (t.get("row_name"), t.get("row_title"))):
        if heading:
            say(f"\n{heading}\n")
        show_rows([{name: tile[name] for name in shown} for tile in row])


commands = typer.Typer()
commands.add_typer(_list_command("recommend", "USER", "Show a household's recommendations."))
commands.add_typer(_list_command("similar_items", "ITEM", "Show the titles most like an item."))
commands.add_typer(_screen_command("whats_on", "Show the best programmes for a household."))
commands.add_typer(_screen_command("home", "Show a household's home screen."))
