"""Which database a command means, and connections to it."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb

from pgreel.embedded.server import EmbeddedServer, default_home
from pgreel.errors import PgreelError

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]

EMBEDDED_DATABASE = "pgreel"
DEMO = "demo"  # both the word after --db and the database's name
# psycopg reads only these styles, and a command runs for as long as its work takes.
SESSION_SETTINGS = {
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "default_transaction_isolation": "read committed",
    "statement_timeout": "0",
    "lock_timeout": "0",
    "transaction_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    "idle_session_timeout": "0",
}


@dataclass(frozen=True)
class Target:
    url: str
    label: str  # safe to print: no password
    server: EmbeddedServer | None = None


def locate(named: str | None, *, create: bool = False) -> Target:
    """The named database, else the embedded one, whose server is started on demand."""
    if named and named != DEMO:
        return Target(named, _describe(named))
    database = DEMO if named else EMBEDDED_DATABASE
    server = EmbeddedServer(default_home())
    if create or server.exists():
        server.start()
    if create:
        server.create_database(database)
    elif not (server.exists() and server.has_database(database)):
        raise PgreelError(
            "There is no demo database yet. Run `pgreel demo`."
            if named
            else "No database is named, and there is no embedded one. "
            "Give --db URL, set PGREEL_DB, or run `pgreel init` to create the embedded one."
        )
    label = f"the embedded database {database} in {server.folder}"
    return Target(server.url(database), label, server)


def _describe(url: str) -> str:
    try:
        parts = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # libpq's message would repeat the text, password and all.
        raise PgreelError(
            "The database must be a URL, such as postgresql://user@host/database, or `demo`."
        ) from None
    shown = ("dbname", "host", "port", "user", "service")
    return (
        " ".join(f"{key}={parts[key]}" for key in shown if key in parts) or "the default database"
    )


def open_connection(url: str, *, own_session: bool = True) -> Connection:
    """An autocommit connection, since pgreel's procedures commit by themselves."""
    connection = psycopg.connect(
        url, autocommit=True, client_encoding="UTF8", fallback_application_name="pgreel"
    )
    if own_session:  # else a pooler would hand the settings on to others
        connection.execute(
            """SELECT set_config(key, value, false) FROM jsonb_each_text(%s)
               WHERE current_setting(key, true) <> value""",
            [Jsonb(SESSION_SETTINGS)],
        )
    return connection


def fetch_value(connection: Connection, query: str, *arguments: object) -> Any:
    """The first column of the first row, or None where there is no row."""
    row = connection.execute(query, arguments or None).fetchone()
    return row[0] if row else None


def fetch_rows(connection: Connection, query: str, *arguments: object) -> list[dict[str, Any]]:
    with connection.cursor(row_factory=psycopg.rows.dict_row) as cursor:
        return cursor.execute(query, arguments or None).fetchall()
