"""Apply sql/: the current definition of every routine and view."""

import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import psycopg
from psycopg import sql

from pgreel.database import Connection, fetch_value

PACKAGE_FOLDER = Path(str(files("pgreel")))
SQL_FOLDER = PACKAGE_FOLDER / "sql"
FAST_PATH_FOLDER = SQL_FOLDER / "models/kernels/plpython"
COMPILED_FOLDER = FAST_PATH_FOLDER / "compiled"
LAYERS = (
    "base", "store", "catalogue", "viewing", "policy", "models", "serve", "jobs", "reports",
    "operate",
)  # fmt: skip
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
RECORD = f"""
    INSERT INTO reel_core.installation AS was (package_version, scripts_digest, objects_digest)
    VALUES (%s, %s, ({OBJECTS_DIGEST}))
    ON CONFLICT (only_row) DO UPDATE SET package_version = excluded.package_version,
        scripts_digest = excluded.scripts_digest, objects_digest = excluded.objects_digest,
        replaced_digests =
            array_remove(was.replaced_digests || was.scripts_digest, excluded.scripts_digest)"""


def apply_routines(connection: Connection, package_version: str) -> None:
    """Replacing a view waits for all who have read it, so nothing is replaced without need."""
    if not are_applied(connection):
        # Bodies are checked when they run, so routines need no order among themselves.
        connection.execute("SET LOCAL check_function_bodies = off")
        for script in _scripts():
            connection.execute(script.encode())
        connection.execute("CALL reel_core.rebuild_outdated()")
    connection.execute(RECORD, [package_version, routines_digest()])
    apply_fast_path(connection)


def are_applied(connection: Connection) -> bool:
    if fetch_value(connection, "SELECT to_regclass('reel_core.installation') IS NULL"):
        return False
    query = f"""SELECT (scripts_digest, objects_digest) = (%s, ({OBJECTS_DIGEST}))
                    AND NOT EXISTS (SELECT FROM reel_core.rebuilds)
                FROM reel_core.installation"""
    return bool(fetch_value(connection, query, routines_digest()))


@cache
def routines_digest() -> str:
    """Of all that sql/ installs, whether or not a server can take the fast path."""
    return _digest([*_scripts(), *_fast_path_scripts()])


def _digest(scripts: list[str]) -> str:
    return hashlib.sha256("".join(scripts).encode()).hexdigest()


@cache
def _scripts() -> list[str]:
    paths = (path for path in SQL_FOLDER.rglob("*.sql") if path.parent != FAST_PATH_FOLDER)
    direct: list[str] = []
    for_citus: list[str] = []
    for path in sorted((path.relative_to(SQL_FOLDER) for path in paths), key=_order):
        text = (SQL_FOLDER / path).read_text("utf-8")
        (for_citus if "citus" in path.parts[1:-1] else direct).append(text)
    return [_citus_procedure(for_citus), *direct]


def _order(script: Path) -> tuple[bool, bool, bool, int, int, tuple[str, ...]]:
    """Routines, then views, then registrations, then privileges; each of those layer by layer,
    and a folder's own files before those of its folders."""
    name, folder = script.name, script.parts[0]
    group = name == "privileges.sql", name == "register.sql", name.endswith(".view.sql")
    return *group, LAYERS.index(folder), len(script.parts), script.parts


def _citus_procedure(scripts: list[str]) -> str:
    """`CALL reel.distribute()` has no access to files, so a procedure holds them for it."""
    body = "\n".join(["BEGIN", *scripts, "END"])
    return f"""CREATE OR REPLACE PROCEDURE reel_core.apply_citus_files()
        LANGUAGE plpgsql SET check_function_bodies = off AS $citus_files${body}$citus_files$"""


@cache
def _fast_path_scripts() -> list[str]:
    paths = sorted(FAST_PATH_FOLDER.glob("*.sql"))
    return [inline_modules(path.read_text("utf-8"), set()) for path in paths]


def apply_fast_path(connection: Connection) -> None:
    """Install the PL/Python functions if a superuser runs this. Outdated ones always go."""
    scripts = _fast_path_scripts()
    fingerprint = _digest(scripts)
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


def _compiled_import(names: str, included: set[str]) -> str:
    """Numba's loops travel as the text of one module, which the server saves and imports."""
    package = ".".join(COMPILED_FOLDER.relative_to(PACKAGE_FOLDER.parent).parts)
    modules = sorted(path.stem for path in COMPILED_FOLDER.glob("[a-z]*.py"))
    imports = "".join(f"from {package}.{module} import all\n" for module in modules)
    text = inline_modules(imports, set(), is_compiled=True)
    name = f"pgreel_{_digest([text])[:16]}"
    loading = inline_modules(f"from {package.rpartition('.')[0]}.cache import all", included)
    loading += f"import_compiled({name!r}, {text!r})\n" if loading else ""
    return f"{loading}from {name} import {names}"


def inline_modules(source: str, included: set[str], *, is_compiled: bool = False) -> str:
    """Replace imports of our own modules by their text: the server has no pgreel installed."""

    def module_text(match: re.Match[str]) -> str:
        if match[1].split(".")[-2] == COMPILED_FOLDER.name and not is_compiled:
            return _compiled_import(match[2], included)
        if match[1] in included:
            return ""
        included.add(match[1])
        module = PACKAGE_FOLDER.joinpath(*match[1].split(".")).with_suffix(".py")
        return inline_modules(module.read_text("utf-8"), included, is_compiled=is_compiled)

    return OWN_IMPORT.sub(module_text, source)
