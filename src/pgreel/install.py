"""Install or upgrade pgreel in a database."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files

import psycopg
import sqlalchemy
from alembic import command, op
from alembic.config import Config
from alembic.util import CommandError

from pgreel.database import Connection, fetch_rows, fetch_value, open_connection
from pgreel.errors import PgreelError
from pgreel.installation import PACKAGE_VERSION, SCHEMA_REVISION, InstalledRoutines, schema_fault
from pgreel.routines import apply_routines, are_applied

OLDEST_SERVER = 15_00_00
INSTALL_LOCK = (1919247724, 0)  # the first number is reel_core.lock's
PATIENCE_SECONDS = 600
HOLDERS = """
    SELECT DISTINCT coalesce(pid, 0), virtualtransaction
    FROM pg_locks JOIN pg_class ON oid = relation
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relnamespace::regnamespace::text IN ('reel', 'reel_core', 'reel_pseudonymous')
        AND relkind IN ('r', 'v')
        AND pid IS DISTINCT FROM pg_backend_pid()"""


def install(url: str, tell: Callable[[str], None] = lambda _: None, *, force: bool = False) -> None:
    """Readers queue behind a wait for an exclusive lock, so this gives way and tries again."""
    deadline, told = time.monotonic() + PATIENCE_SECONDS, None
    with open_connection(url) as watcher:
        _version_to_record(watcher, force)  # a refusal need not wait for anybody
        while True:
            holders = [] if _is_current(watcher) else _lasting_holders(watcher)
            if not holders:
                with suppress(psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
                    return _upgrade(url, force)
            blockers = f"the open transactions of the backends {holders}" if holders else "others"
            if time.monotonic() > deadline:
                raise PgreelError(f"Nothing was changed, since {blockers} kept using pgreel.")
            if told != (told := blockers):
                tell(f"Waiting for {blockers}; lists go on meanwhile.")
            time.sleep(random.uniform(0.5, 1.5))


def _is_current(connection: Connection) -> bool:
    return are_applied(connection) and not schema_fault(connection)


def _lasting_holders(connection: Connection) -> list[int]:
    """Those whose transactions have used pgreel, and do not end at once."""
    if holders := set(connection.execute(HOLDERS)):
        time.sleep(0.2)
        holders &= set(connection.execute(HOLDERS))
    return sorted(pid for pid, _ in holders)


def _version_to_record(connection: Connection, force: bool) -> str:
    """Refuses to replace newer routines. It reads the tables, as any routine may need mending."""
    if (
        force
        or fetch_value(connection, "SELECT to_regclass('reel_core.alembic_version') IS NULL")
        or fetch_value(connection, "TABLE reel_core.alembic_version") != SCHEMA_REVISION
    ):
        return PACKAGE_VERSION
    query = """SELECT package_version, scripts_digest AS digest, replaced_digests
               FROM reel_core.installation"""
    for row in fetch_rows(connection, query):
        if (installed := InstalledRoutines(**row)).are_newer():
            if installed.are_ours():  # two releases with the same sql/
                return installed.package_version
            raise PgreelError(f"Nothing was changed, since {installed.describe_as_newer()}")
    return PACKAGE_VERSION


def install_routines(connection: Connection, *, force: bool) -> None:
    apply_routines(connection, _version_to_record(connection, force))


def _upgrade(url: str, force: bool) -> None:
    config = Config(attributes={"url": url, "force": force})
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
    connection.execute("SET LOCAL lock_timeout = '100ms'")
    if fetch_value(connection, "SELECT current_setting('citus.version', true)"):
        # Workers need no routine or type. A migration of a sharded table turns this on again.
        connection.execute("SET LOCAL citus.enable_ddl_propagation = off")
    owner = fetch_value(
        connection, "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'reel_core'"
    )
    if owner:
        # A superuser who adds the fast path must leave everything else to its owner.
        connection.execute("SELECT set_config('role', %s, true)", [owner])
        if fetch_value(connection, "TABLE reel_core.alembic_version") < SCHEMA_REVISION:
            # Requests read these first, so they wait here, and not with other locks in hand.
            connection.execute("LOCK reel_core.api_keys, reel_core.parameters")
    else:
        connection.execute("CREATE SCHEMA reel_core")
