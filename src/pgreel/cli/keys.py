from typing import Annotated

import typer

from pgreel.cli.output import AsJson, show_rows, tell
from pgreel.cli.target import Database, reading, writing
from pgreel.database import fetch_rows
from pgreel.keys import Scope, create_key

commands = typer.Typer(help="Manage the API's keys.", no_args_is_help=True)


@commands.command()
def create(
    context: typer.Context,
    name: str,
    scope: Annotated[Scope, typer.Option(help="What it opens; admin opens all.")] = Scope.READ,
    db: Database = None,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    with writing(context, db) as connection:
        print(create_key(connection, name, scope))


@commands.command("list")
def list_keys(context: typer.Context, db: Database = None, as_json: AsJson = False) -> None:
    """List the keys' names and scopes."""
    query = "SELECT name, scope, created_at FROM reel_core.api_keys ORDER BY name"
    with reading(context, db) as connection:
        show_rows(fetch_rows(connection, query), as_json=as_json)


@commands.command()
def revoke(context: typer.Context, name: str, db: Database = None) -> None:
    """Refuse a key from the next request on."""
    with writing(context, db) as connection:
        connection.execute("SELECT reel_core.revoke_key(%s)", [name])
    tell(f"Revoked {name}.")
