import json
import socket
import subprocess
import sys
import urllib.request

from support.components import CHECKOUT
from support.pages import run_sql
from support.processes import is_listening
from support.reel import Reel, ids, pgreel, views, wait_for


def test_the_main_job_from_an_empty_machine_to_an_http_answer(tmp_path):
    (tmp_path / "views.csv").write_text("user_id,item_id\n1,a\n1,b\n2,a\n3,\n")
    assert "embedded database" in pgreel("init").stderr
    loaded = pgreel("load", "events", tmp_path / "views.csv")
    assert "3 events stored" in loaded.stdout
    assert "Refused line 5: item_id is missing" in loaded.stderr
    assert json.loads(pgreel("refusals", "--json").stdout)[0]["record"] == {"user_id": "3"}
    pgreel("refresh", "--model", "item_knn", "--model", "popular")
    pgreel("stop")
    assert ids(json.loads(pgreel("recommend", "2", "--json").stdout)) == ["b"]
    assert pgreel("psql", "-Atc", "SELECT count(*) FROM reel.ratings").stdout == "3\n"

    (key,) = pgreel("key", "create", "box", "--scope", "read").stdout.split()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", "pgreel", "serve", "--port", str(port)]) as api:
        try:
            wait_for(lambda: is_listening(port))
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}/v1/recommendations?user_id=2",
                headers={"Authorization": f"Bearer {key}"},
            )
            with urllib.request.urlopen(request) as response:
                assert json.load(response)["items"][0]["reason"] == "Because you watched a"
        finally:
            api.terminate()

    pgreel("undo", "1")
    assert json.loads(pgreel("loads", "--json").stdout)[0]["state"] == "undone"


def test_the_demo_is_labelled_and_stays_apart_from_real_data(reel, monkeypatch):
    monkeypatch.setenv("PGREEL_DB", reel.url)
    output = pgreel("demo").stdout
    assert "simulated" in output
    for row in "Continue watching", "Top picks", "Because you watched", "On now", "Clips", "New":
        assert f"\n{row}" in output
    assert reel.count("reel.events") == 0
    assert (
        len(json.loads(pgreel("--db", "demo", "recommend", "household-0001", "--json").stdout)) == 5
    )
    with Reel(pgreel("--db", "demo", "url").stdout.strip()) as demo:
        answers = run_sql(demo, CHECKOUT / "docs/cookbook.md")
        assert len(answers) >= 10 and all(answer.rowcount > 0 for answer in answers)
    monkeypatch.delenv("PGREEL_DB")
    assert "pgreel init" in pgreel("status", check=False).stderr


def test_a_forgotten_variable_is_an_error_and_creates_nothing(tmp_path):
    result = pgreel("refresh", check=False)
    assert result.returncode == 1
    assert "PGREEL_DB" in result.stderr
    assert not (tmp_path / "home").exists()


def test_the_target_is_named_without_its_password(reel):
    stderr = pgreel("refresh", "--db", reel.url + " password=hunter2").stderr
    assert "dbname=" in stderr
    assert "hunter2" not in stderr + pgreel("status", "--db", "hunter2", check=False).stderr


def test_titles_stay_text_on_a_terminal(reel):
    reel.upsert({"item_id": "x", "title": "[red]Up[/blue] \x1b[2J"})
    assert "[red]Up[/blue] \\x1b[2J" in pgreel("recommend", "u", "--db", reel.url).stdout


def test_a_refresh_that_is_skipped_or_has_a_doubtful_time_fails(reel):
    reel.record(*views({"1": "a"}))
    reel.refresh()
    for at, message in ("2020-01-01T00:00Z", "--force"), ("01/02/2025", "not a valid time"):
        result = pgreel("refresh", "--at", at, "--db", reel.url, check=False)
        assert result.returncode == 1
        assert message in result.stderr


def test_commands_say_why_a_list_is_not_what_was_asked_for(reel):
    reel.upsert({"item_id": "toy"})
    reel.record(*views({"ann": "a b", "bob": "a"}))
    assert "2 of 3 are known only from events" in pgreel("refresh", "--db", reel.url).stderr
    listed = pgreel("recommend", "bob", "--model", "svd", "--db", reel.url)
    assert "pgreel refresh --model svd" in listed.stderr


def test_the_version_is_the_changelogs_newest():
    _, release = pgreel("--version").stdout.split()
    assert (CHECKOUT / "CHANGELOG.md").read_text().startswith(f"# Changelog\n\n## {release}\n")
