"""What the files of sql/ define and name."""

import re

from support.components import CHECKOUT

SQL = CHECKOUT / "sql"
DEFINITION = re.compile(r"CREATE (?:OR REPLACE )?(?:FUNCTION|PROCEDURE|VIEW) (reel\w*\.\w+)")
COMMENT_OR_TEXT = re.compile(r"--[^\n]*|'(?:[^']|'')*'")


def code_by_file():
    """Without comments. Of a text, only private names stay, since hints name the public ones."""

    def private_names(match):
        return " ".join(re.findall(r"reel_core\.\w+", match[0])) if match[0][0] == "'" else ""

    return {
        path.relative_to(SQL): COMMENT_OR_TEXT.sub(private_names, path.read_text())
        for path in sorted(SQL.rglob("*.sql"))
    }


def is_override(path):
    return "citus" in path.parts


def homes():
    """The file of each routine and view."""
    found = [
        (name, path)
        for path, code in code_by_file().items()
        if not is_override(path)
        for name in DEFINITION.findall(code)
    ]
    assert len(found) == len(dict(found)), "something is defined twice"
    return dict(found)
