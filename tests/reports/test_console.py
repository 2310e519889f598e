import csv
import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.components import missing
from support.processes import serving
from support.reel import views

from pgreel.app.console.pages import PAGES
from pgreel.keys import Scope, create_key

EVIL = '=1+1"><script>alert(1)</script>'


@pytest.fixture
def analyst(reel, anonymous):
    key = create_key(reel.connection, "analyst", Scope.ANALYST)
    response = anonymous.post("/console/", data={"key": key})
    assert (response.status_code, response.location) == (303, "/console/")
    return anonymous


def test_every_page_needs_a_key_of_the_right_scope(reel, anonymous):
    writer = create_key(reel.connection, "box", Scope.WRITE)
    for path in PAGES:
        for query in {}, {"key": "wrong"}, {"key": writer}, {"csv": "health"}:
            assert anonymous.get(f"/console{path}", query_string=query).status_code == 401


def test_a_revoked_key_closes_the_console_and_an_analysts_opens_no_api(reel, analyst):
    key = analyst.get_cookie("pgreel_console", path="/console/").value
    headers = {"Authorization": f"Bearer {key}"}
    assert analyst.post("/v1/events", json=[], headers=headers).status_code == 403
    assert analyst.get("/console/").status_code == 200
    reel.execute("SELECT reel_core.revoke_key('analyst')")
    assert analyst.get("/console/").status_code == 401


def test_pages_work_on_an_empty_database_and_name_bad_input(analyst):
    for path in [*PAGES, "/household?user_id=x", "/item?item_id=x", "/experiments?name="]:
        assert analyst.get(f"/console{path}").status_code == 200
    for path in (
        "household?user_id=x&time=25:99",
        "item?item_id=%00",
        "experiments?name=x",
        "effect?days=0",
    ):
        assert analyst.get(f"/console/{path}").status_code == 400


def test_titles_and_ids_stay_text_in_pages_and_downloads(reel, analyst):
    reel.upsert(*({"item_id": name, "title": EVIL, "genres": [EVIL]} for name in (EVIL, "b")))
    reel.record(*views({EVIL: "b", "bob": f"{EVIL} b"}))
    reel.refresh()
    for path, query in [
        ("household", {"user_id": EVIL}),
        ("household", {}),
        ("item", {"item_id": "b"}),
        ("item", {"title": EVIL}),
        ("models", {}),
    ]:
        page = analyst.get(f"/console/{path}", query_string=query).text
        assert "&lt;script&gt;" in page and "<script" not in page
    download = analyst.get("/console/household?user_id=bob&csv=history").data.decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(download)))
    assert row["item_id"] == row["title"] == row["genres"] == f"'{EVIL}"
    assert reel.count("reel.impressions") == 0


def test_the_download_of_an_empty_table_has_its_header(analyst):
    download = analyst.get("/console/lift?csv=weeks").data.decode("utf-8-sig")
    (header,) = csv.reader(io.StringIO(download))
    assert header[:3] == ["week", "phase", "views"]


@pytest.mark.slow
def test_the_demos_link_opens_a_console_with_something_on_every_page(tmp_path):
    """Set PGREEL_TEST_SCREENSHOTS to a folder to keep the pictures."""
    chromium = shutil.which("chromium") or missing("chromium is not installed")
    pictures = Path(os.environ.get("PGREEL_TEST_SCREENSHOTS", tmp_path))
    with (
        serving("demo", "--serve", stdout=subprocess.PIPE) as (demo, address),
        sync_playwright() as tools,
    ):
        link = next(
            found[0] for line in demo.stdout if (found := re.search(r"http\S+/console\S+", line))
        )
        page = tools.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 1200, "height": 800})
        fetched, complaints = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(link)
        assert "key=" not in page.url
        assert page.locator(".tv h3").count() >= 6
        page.screenshot(path=pictures / "household.png")
        evening = page.locator(".tv").inner_text()
        page.fill("[name=time]", "09:15")
        page.click("button")
        assert page.locator(".tv").inner_text() != evening
        page.locator(".row").nth(1).locator(".tile").first.click()
        assert page.locator(".columns h3").count() >= 2
        page.screenshot(path=pictures / "item.png")
        for name, plots in {
            "Health": 0,
            "Models": 2,
            "Effect": 4,
            "Lift": 1,
            "Experiments": 2,
        }.items():
            page.click(f"nav >> text={name}")
            assert (page.locator("svg").count(), page.locator("td").count() > 5) == (plots, True)
            page.screenshot(path=pictures / f"{name.lower()}.png", full_page=True)
        page.click("nav >> text=Lift")
        assert page.locator("line.phase + text").all_text_contents() == ["validation", "launched"]
        assert not complaints
        assert all(url.startswith(address) for url in fetched)
