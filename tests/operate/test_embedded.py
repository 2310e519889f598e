import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from support.reel import Reel, views, wait_for

from pgreel.embedded import binaries
from pgreel.embedded.server import EmbeddedServer
from pgreel.errors import PgreelError
from pgreel.install import install


@pytest.fixture
def start():
    servers = []

    def start(home):
        servers.append(server := EmbeddedServer(home))
        server.start()
        return server

    yield start
    for server in servers:
        server.stop()


def ask(server, query):
    with psycopg.connect(server.url("postgres")) as connection:
        return connection.execute(query).fetchone()[0]


@pytest.mark.parametrize("name", ["it's a $HOME", "long, " * 20])
def test_it_runs_in_any_folder_privately_and_loosens_no_mode(start, tmp_path, name):
    tmp_path.chmod(0o700)
    server = start(tmp_path / name)
    assert ask(server, "SHOW listen_addresses") == ""
    for folder in tmp_path, server.folder, server.data, server.socket_folder:
        assert folder.stat().st_mode & 0o777 == 0o700
    assert server.data.stat().st_uid != 0


def test_commands_that_race_start_one_server(start, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        servers = list(pool.map(start, [tmp_path] * 3))
    assert len({ask(server, "SELECT pg_postmaster_start_time()") for server in servers}) == 1


def test_it_starts_again_after_a_crash(start, tmp_path):
    server = start(tmp_path)
    server.create_database("kept")
    pid_file = server.data / "postmaster.pid"
    os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT)
    wait_for(lambda: not pid_file.exists())
    assert start(tmp_path).has_database("kept")


def test_a_data_folder_refuses_programs_of_another_major(server, tmp_path, monkeypatch):
    other = EmbeddedServer(tmp_path)
    other.data.mkdir(parents=True)
    (other.data / "PG_VERSION").write_text("99\n")
    monkeypatch.setenv("PGREEL_PG_BIN", str(server.binaries))
    with pytest.raises(PgreelError, match="must be 99"):
        assert other.binaries


@pytest.mark.slow
def test_without_an_installed_fast_path_it_fetches_a_postgresql_that_has_it(
    start, tmp_path, monkeypatch
):
    installed, bare = binaries.find_binaries(), tmp_path / "bare/bin"
    bare.mkdir(parents=True)
    for program in "postgres", "initdb", "pg_ctl":
        (bare / program).symlink_to(installed / program)
    monkeypatch.delenv("PGREEL_PG_BIN", raising=False)
    monkeypatch.setattr(binaries, "installed_folders", lambda: [bare])
    assert binaries.find_binaries() == bare
    server = start(tmp_path / "home")
    assert server.binaries.is_relative_to(binaries.cache_folder())
    install(server.url("postgres"))
    with Reel(server.url("postgres")) as reel:
        reel.record(*views({"1": "a b", "2": "a"}))
        reel.refresh()
        assert reel.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "plpython"
        assert reel.recommend("2")[0]["because_item_id"] == "a"
