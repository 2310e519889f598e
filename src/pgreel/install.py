"""Install or upgrade pgreel in a database."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import sqlalchemy
from alembic import command, op
from alembic.config import Config
from alembic.util import CommandError

from pgreel.database import Connection, fetch_value, open_connection
from pgreel.errors import PgreelError

OLDEST_SERVER = 15_00_00
INSTALL_LOCK = (1919247724, 0)  # the first number is reel_core.lock's


def install(url: str) -> None:
    config = Config(attributes={"url": url})
    config.set_main_option(
        "script_location", str(files("pgreel") / "migrations").replace("%", "%%")
    )
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise PgreelError(f"A newer pgreel installed this schema; use that one. {error}") from error
    except sqlalchemy.exc.DBAPIError as error:
        raise error.orig or error from None


def run_migration_scripts(revision: str, *names: str) -> None:
    for name in names:
        script = files("pgreel.migrations") / "versions" / revision / f"{name}.sql"
        op.get_bind().exec_driver_sql(
            script.read_text("utf-8"), execution_options={"no_parameters": True}
        )


@contextmanager
def migration_connection(
    url: str, *, upgrading: bool
) -> Iterator[tuple[sqlalchemy.Connection, Connection]]:
    """One transaction, as both SQLAlchemy and psycopg see it."""
    with open_connection(url) as driver:
        driver.autocommit = False
        engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: driver)
        with engine.begin() as connection:
            if upgrading:
                _prepare(driver)
            yield connection, driver


def _prepare(connection: Connection) -> None:
    if connection.info.server_version < OLDEST_SERVER:
        found = connection.info.parameter_status("server_version")
        raise PgreelError(f"pgreel needs PostgreSQL 15 or later; this server is {found}.")
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise PgreelError(f"pgreel needs a database with encoding UTF8; this one has {encoding}.")
    connection.execute("SELECT pg_advisory_xact_lock(%s::integer, %s::integer)", INSTALL_LOCK)
    connection.execute("SET LOCAL search_path = pg_catalog, pg_temp")
    if fetch_value(connection, "SELECT current_setting('citus.version', true)"):
        # Workers need no routine or type. A migration of a sharded table turns this on again.
        connection.execute("SET LOCAL citus.enable_ddl_propagation = off")
    owner = fetch_value(
        connection, "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'reel_core'"
    )
    if owner:
        # A superuser who adds the fast path must leave everything else to its owner.
        connection.execute("SELECT set_config('role', %s, true)", [owner])
    else:
        connection.execute("CREATE SCHEMA reel_core")
