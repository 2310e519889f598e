import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.components import CHECKOUT, missing
from support.pages import blocks, run_sql
from support.processes import free_port

from pgreel.reference import reference

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_the_readmes_sql_ends_in_the_promised_row(reel):
    assert run_sql(reel, PAGES[0])[-1].fetchall() == [("Ronin", "Because you watched Heat")]


@pytest.mark.parametrize("page", [p for p in PAGES[1:] if blocks(p, "sql")], ids=lambda p: p.name)
def test_the_manuals_sql_runs_and_nothing_is_refused(reel, page):
    run_sql(reel, PAGES[0])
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
    output = subprocess.check_output(
        ["bash", "-ec", "trap 'kill $!' EXIT\n" + script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        text=True,
    )
    assert '"reason":"Because you watched a"' in output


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


def test_the_routines_that_the_manual_names_exist(reel):
    text = (CHECKOUT / "docs/algorithms.md").read_text()
    named = set(re.findall(r"`(\w+)`", text[text.index("## Equations") :]))
    assert named and named <= set(reel.value("SELECT array_agg(proname::text) FROM pg_proc"))
