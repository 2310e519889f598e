import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.components import CHECKOUT, missing
from support.pages import blocks, run_sql
from support.processes import free_port, serving
from support.reel import ids

from pgreel.keys import Scope, create_key
from pgreel.reference import reference

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_the_readmes_sql_ends_in_the_promised_row(reel):
    assert run_sql(reel, PAGES[0])[-1].fetchall() == [("Ronin", "Because you watched Heat")]


@pytest.mark.parametrize("page", [p for p in PAGES[1:] if blocks(p, "sql")], ids=lambda p: p.name)
def test_the_manuals_sql_runs_and_nothing_is_refused(reel, superuser, page):
    run_sql(reel, PAGES[0])
    if page.name == "deployment.md":  # its roles would outlast the database
        with superuser.connection.transaction(force_rollback=True):
            assert run_sql(superuser, page)
    else:
        assert run_sql(reel, page)
    assert reel.count("reel.refusals") == 0


def test_the_readmes_commands_end_in_a_list(tmp_path):
    if subprocess.run("command -v curl", shell=True, capture_output=True).returncode:
        missing("curl is not installed")
    port = str(free_port())
    script = (
        blocks(PAGES[0], "sh")[1].replace("serve", f"serve --port {port}").replace("8000", port)
    )
    (tmp_path / "views.csv").write_text("user_id,item_id\n1,a\n2,a\n2,b\n")
    (tmp_path / "four.sql").write_text(blocks(PAGES[0], "sql")[0])
    first_steps = "pgreel init && pgreel psql -f four.sql\npgreel uninstall --yes\n"
    output = subprocess.check_output(
        ["bash", "-ec", first_steps + "trap 'kill $!' EXIT\n" + script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        text=True,
    )
    assert "Because you watched Heat" in output
    assert ids(json.loads(output.splitlines()[-1])["items"]) == ["b"]


def test_the_manuals_requests_get_the_answers_that_it_shows(reel):
    page = CHECKOUT / "docs/http.md"
    run_sql(reel, PAGES[0])
    key = create_key(reel.connection, "box", Scope.WRITE)
    with serving("serve", "--db", reel.url) as (_, address):
        for command, shown in zip(blocks(page, "sh"), blocks(page, "json"), strict=True):
            command = command.replace("http://127.0.0.1:8000", address).replace("$KEY", key)
            answer, expected = (
                json.loads(subprocess.check_output(command, shell=True)),
                json.loads(shown),
            )
            for body in answer, expected:
                body.pop("request_id", None)
                for row in body.get("items", []):
                    row["score"] = round(row["score"], 3)
            assert answer == expected


def test_links_lead_to_pages_and_headings():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            headings = re.findall(r"^#+ (.*)", target.read_text(errors="ignore"), re.MULTILINE)
            assert anchor in [
                "",
                *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
            ], (page, anchor)


def test_the_sql_reference_is_that_of_the_comments(reel):
    assert (CHECKOUT / "docs/sql.md").read_text() == reference(reel.connection)


def test_each_equations_routine_is_in_the_file_that_the_manual_names():
    text = (CHECKOUT / "docs/algorithms.md").read_text()
    named = re.findall(r"`(\w+)` \| (\S+)", text[text.index("## Equations") :])
    assert len(named) == 13
    for routine, path in named:
        definition = rf"(def |(FUNCTION|PROCEDURE) \w+\.){routine}\("
        assert re.search(definition, (CHECKOUT / path).read_text()), routine
