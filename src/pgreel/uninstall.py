"""Remove pgreel from a database."""

from pgreel.database import Connection, fetch_value
from pgreel.errors import PgreelError

SCHEMAS = ["reel", "reel_core", "reel_pseudonymous"]
DEPENDENTS = """
    SELECT array_agg(DISTINCT pg_describe_object(classid, objid, objsubid))
    FROM pg_depend, pg_identify_object(refclassid, refobjid, 0) used,
        pg_identify_object(classid, objid, 0) own,
        pg_identify_object_as_address(classid, objid, 0) address
    WHERE deptype = 'n' AND used.schema = ANY (%(schemas)s)
        AND coalesce(own.schema, address.object_names[1]) <> ALL (%(schemas)s)"""


def uninstall(connection: Connection) -> None:
    with connection.transaction():
        row = connection.execute(DEPENDENTS, {"schemas": SCHEMAS}).fetchone()
        if row and row[0]:
            raise PgreelError(f"These depend on pgreel, so drop them first: {'; '.join(row[0])}.")
        if fetch_value(connection, "SELECT runner FROM reel_core.schedule") == "pg_cron":
            connection.execute("CALL reel.unschedule()")
        # Nothing outside can go with them now.
        connection.execute(f"DROP SCHEMA {', '.join(SCHEMAS)} CASCADE")
