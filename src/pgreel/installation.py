"""Whether a database holds this pgreel's schema and routines."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

import psycopg
from packaging.version import Version

from pgreel.database import Connection, Target, fetch_rows, fetch_value, open_connection
from pgreel.errors import PgreelError
from pgreel.routines import routines_digest

SCHEMA_REVISION = "0007"
PACKAGE_VERSION = version("pgreel")


@dataclass(frozen=True)
class InstalledRoutines:
    package_version: str
    digest: str
    replaced_digests: list[str]

    def are_ours(self) -> bool:
        return self.digest == routines_digest()

    def are_newer(self) -> bool:
        """Between builds of one version, only the order in which they came here tells."""
        theirs, ours = Version(self.package_version), Version(PACKAGE_VERSION)
        return theirs > ours or (theirs == ours and routines_digest() in self.replaced_digests)

    def describe_as_newer(self) -> str:
        return (
            f"a newer pgreel (a build of {self.package_version}) installed the routines; this one "
            f"is {PACKAGE_VERSION}. Use that, or go back with `pgreel init --force`."
        )


def schema_fault(connection: Connection) -> str | None:
    try:
        found = fetch_value(connection, "SELECT reel_core.schema_revision()")
    except psycopg.errors.InvalidSchemaName:
        return "pgreel is not installed. Run `pgreel init`."
    except psycopg.errors.UndefinedFunction:
        found = ""
    if found > SCHEMA_REVISION:
        return (
            f"a newer pgreel installed schema {found}; this one knows {SCHEMA_REVISION}. Use that."
        )
    if found < SCHEMA_REVISION:
        return "the schema is older than this pgreel. Run `pgreel init`."
    return None


def installation_fault(connection: Connection) -> str | None:
    return schema_fault(connection) or _routines_fault(connection)


def _routines_fault(connection: Connection) -> str | None:
    try:
        rows = fetch_rows(connection, "SELECT * FROM reel_core.installed_routines()")
    except psycopg.errors.UndefinedFunction:
        rows = []
    if rows:
        installed = InstalledRoutines(**rows[0])
        if installed.are_ours():
            return None
        if installed.are_newer():
            return installed.describe_as_newer()
    return "the routines are not those of this pgreel. Run `pgreel init`."


def connect(
    target: Target,
    *,
    own_session: bool = True,
    check: Callable[[Connection], str | None] = installation_fault,
) -> Connection:
    """Connect to a database in which this pgreel is installed."""
    connection = open_connection(target.url, own_session=own_session)
    if fault := check(connection):
        connection.close()
        raise PgreelError(f"{target.label}: {fault}")
    return connection
