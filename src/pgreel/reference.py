"""docs/sql.md, from the comments in a database: `python -m pgreel.reference > docs/sql.md`."""

import os
import re
from collections.abc import Iterator

from pgreel.database import Connection, locate
from pgreel.installation import connect

HEAD = """# SQL reference

Made from the comments that `\\df+ reel.*` and `\\d+` show, by `python -m pgreel.reference`.
"""
ROUTINES = """
    SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid),
        obj_description(oid, 'pg_proc')
    FROM pg_proc WHERE pronamespace = 'reel'::regnamespace ORDER BY proname"""
RELATIONS = """
    SELECT c.oid::regclass::text,
        coalesce(obj_description(c.oid, 'pg_class'), obj_description(reltype, 'pg_type')),
        array_agg(attname::text ORDER BY attnum),
        array_agg(format_type(atttypid, NULL) ORDER BY attnum),
        array_agg(col_description(c.oid, attnum) ORDER BY attnum)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace::regnamespace::text IN ('reel', 'reel_pseudonymous') AND relkind = %s
    GROUP BY c.oid ORDER BY relnamespace::regnamespace::text COLLATE "C", relname"""


def _short(text: str) -> str:
    return text.replace("timestamp with time zone", "timestamptz").replace(
        "double precision", "float8"
    )


def _lines(connection: Connection) -> Iterator[str]:
    yield "\n## Routines"
    for name, arguments, result, comment in connection.execute(ROUTINES):
        arguments = _short(arguments).replace("IN ", "")
        call = f"reel.{name}({arguments})"
        yield f"\n### {name}\n\n`{f'{call} → {result}' if result else f'CALL {call}'}`\n\n{comment}"
    for heading, kind in ("Views", "v"), ("Result types", "c"):
        yield f"\n## {heading}"
        for name, comment, *columns in connection.execute(RELATIONS, [kind]):
            yield f"\n### {name}\n\n{comment}.\n"
            rows = [
                (f"`{column}`", _short(of), note) for column, of, note in zip(*columns, strict=True)
            ]
            if all(note for *_, note in rows):
                yield "| column | type | |\n|---|---|---|"
                yield from ("| " + " | ".join(row) + " |" for row in rows)
            else:
                yield ", ".join(f"{column} {of}" for column, of, _ in rows)


def reference(connection: Connection) -> str:
    body = "\n".join(_lines(connection))
    index = ""
    for level, name in re.findall(r"^(##+) (.*)", body, re.MULTILINE):
        index += f"\n**{name}:**\n" if level == "##" else f"[{name}](#{name.replace('.', '')})\n"
    return f"{HEAD}{index}{body}\n"


if __name__ == "__main__":
    with connect(locate(os.environ.get("PGREEL_DB"))) as database:
        print(reference(database), end="")
