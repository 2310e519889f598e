"""Apply sql/: the current definition of every routine and view."""

import hashlib
import re
from importlib.resources import files
from pathlib import Path

import psycopg
from psycopg import sql

from pgreel.database import Connection, fetch_value

PACKAGE_FOLDER = Path(str(files("pgreel")))
SQL_FOLDER = PACKAGE_FOLDER / "sql"
FAST_PATH_FOLDER = SQL_FOLDER / "models/kernels/plpython"
OWN_IMPORT = re.compile(r"^from pgreel\.([\w.]+) import (\([^)]*\)|.*)$", re.MULTILINE)
# Changes when a routine or view is dropped, altered or restored from a dump. It locks none of them.
OBJECTS_DIGEST = """
    SELECT encode(sha256(convert_to(string_agg(made, ',' ORDER BY made), 'UTF8')), 'hex')
    FROM (
        SELECT pronamespace, concat(oid, prosrc, proconfig, prosecdef) FROM pg_proc
        WHERE prolang NOT IN (SELECT oid FROM pg_language WHERE lanname = 'plpython3u')
        UNION ALL
        SELECT relnamespace, oid::text FROM pg_class WHERE relkind = 'v') AS objects (schema, made)
    WHERE schema::regnamespace::text IN ('reel', 'reel_core')"""


def apply_routines(connection: Connection) -> None:
    """Replacing a view waits for all who have read it, so nothing is replaced without need."""
    if not are_applied(connection):
        # Bodies are checked when they run, so routines need no order among themselves.
        connection.execute("SET LOCAL check_function_bodies = off")
        for script in _scripts():
            connection.execute(script)
        connection.execute("CALL reel_core.rebuild_outdated()")
        connection.execute("DELETE FROM reel_core.installation")
        connection.execute(
            f"INSERT INTO reel_core.installation SELECT true, %s, ({OBJECTS_DIGEST})",
            [_scripts_digest()],
        )
    apply_fast_path(connection)


def are_applied(connection: Connection) -> bool:
    if fetch_value(connection, "SELECT to_regclass('reel_core.installation') IS NULL"):
        return False
    query = f"""SELECT (scripts_digest, objects_digest) = (%s, ({OBJECTS_DIGEST}))
                    AND NOT EXISTS (SELECT FROM reel_core.rebuilds)
                FROM reel_core.installation"""
    return bool(fetch_value(connection, query, _scripts_digest()))


def _scripts() -> list[bytes]:
    paths = (path for path in SQL_FOLDER.rglob("*.sql") if path.parent != FAST_PATH_FOLDER)
    return [path.read_bytes() for path in sorted(paths, key=_order)]


def _scripts_digest() -> str:
    return hashlib.sha256(b"".join(_scripts())).hexdigest()


def _order(script: Path) -> tuple[bool, bool, bool, Path]:
    """Routines, then views, then registrations, then privileges."""
    name = script.name
    return name == "privileges.sql", name == "register.sql", name.endswith(".view.sql"), script


def apply_fast_path(connection: Connection) -> None:
    """Install the PL/Python functions if a superuser runs this. Outdated ones always go."""
    scripts = [
        inline_modules(path.read_text("utf-8"), set())
        for path in sorted(FAST_PATH_FOLDER.glob("*.sql"))
    ]
    fingerprint = hashlib.sha256("".join(scripts).encode()).hexdigest()
    installed = _python_functions(connection)
    if installed and all(comment == fingerprint for _, comment in installed):
        return
    for function, _ in installed:
        connection.execute(sql.SQL("DROP FUNCTION {}").format(function))

    owner = sql.Identifier(fetch_value(connection, "SELECT current_user"))
    connection.execute("RESET ROLE")
    if fetch_value(connection, "SELECT current_setting('is_superuser')") != "on":
        return
    try:
        with connection.transaction():
            connection.execute("CREATE EXTENSION IF NOT EXISTS plpython3u")
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
        return  # the server has no PL/Python
    for script in scripts:
        connection.execute(script.encode())
    for function, _ in _python_functions(connection):
        connection.execute(
            sql.SQL(
                "COMMENT ON FUNCTION {0} IS {1};"
                "REVOKE ALL ON FUNCTION {0} FROM PUBLIC; GRANT EXECUTE ON FUNCTION {0} TO {2}"
            ).format(function, fingerprint, owner)
        )
    connection.execute("CALL reel_core.reapply_duties()")


def _python_functions(connection: Connection) -> list[tuple[sql.SQL, str | None]]:
    found = connection.execute(
        """SELECT p.oid::regprocedure::text, obj_description(p.oid, 'pg_proc')
           FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
           WHERE p.pronamespace = 'reel_core'::regnamespace AND l.lanname = 'plpython3u'"""
    )
    return [(sql.SQL(signature), comment) for signature, comment in found]


def inline_modules(source: str, included: set[str]) -> str:
    """Replace imports of our own modules by their text: the server has no pgreel installed."""

    def module_text(match: re.Match[str]) -> str:
        if match[1] in included:
            return ""
        included.add(match[1])
        module = PACKAGE_FOLDER.joinpath(*match[1].split(".")).with_suffix(".py")
        return inline_modules(module.read_text("utf-8"), included)

    return OWN_IMPORT.sub(module_text, source)
