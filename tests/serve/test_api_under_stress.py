import gzip
import random
import re
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.components import CHECKOUT
from support.http import fetch
from support.processes import serving
from support.reel import Reel, event, ids, pgreel, views, wait_for
from support.servers import own_server, pgbouncer_for, standby_of

from pgreel.install import install
from pgreel.keys import Scope, create_key


def test_metrics_add_up_across_workers_and_no_key_is_logged(reel):
    key = create_key(reel.connection, "k", Scope.READ)
    command = "serve", "--db", reel.url, "--workers", 3
    with (
        serving(*command, stderr=subprocess.PIPE) as (server, address),
        ThreadPoolExecutor(8) as pool,
    ):
        urls = [f"{address}/v1/recommendations?user_id={n}" for n in range(200)]
        assert {status for status, _ in pool.map(fetch, urls, [key] * 200)} == {200}
        fetch(f"{address}/console/?key={key}")
        for _, text in pool.map(fetch, [f"{address}/metrics"] * 8):
            assert 'pgreel_requests_total{route="/v1/recommendations",status="200"} 200.0' in text
        server.terminate()
        assert key not in server.stderr.read()


def test_a_full_pool_answers_503(reel, client):
    pool = client.application.extensions["pools"]["lists"]
    with ExitStack() as held:
        for _ in range(pool.max_size):
            held.enter_context(pool.connection())
        assert client.get("/v1/home?user_id=a").status_code == 503
    assert client.get("/v1/home?user_id=a").status_code == 200


def test_blocked_writes_leave_threads_and_connections_for_the_lists(reel):
    key = create_key(reel.connection, "k", Scope.WRITE)
    with (
        serving("serve", "--db", reel.url, "--workers", 1) as (_, address),
        ThreadPoolExecutor(60) as pool,
    ):
        with reel.connection.transaction():
            reel.forget("ann")
            batch = [event("ann", "a")]
            writes = [pool.submit(fetch, f"{address}/v1/events", key, batch) for _ in range(60)]
            wait_for(lambda: sum(write.done() for write in writes) >= 30)
            for path in "healthz", "readyz", "v1/home?user_id=ann":
                assert fetch(f"{address}/{path}", key)[0] == 200
        # They were still waiting while those answers came.
        assert {write.result()[0] for write in writes} == {200, 503}


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(reel, tmp_path):
    reel.record(*views({"0": "0 1", "1": "0"}))
    reel.refresh()
    key = create_key(reel.connection, "k", Scope.ADMIN)
    with serving("serve", "--db", reel.url, "--workers", 1) as (_, address):
        options = "--checks not_a_server_error --max-examples 30 --seed 1 --phases coverage,fuzzing"
        result = subprocess.run(
            [
                Path(sys.executable).with_name("st"),
                "run",
                f"{address}/openapi.json",
                *options.split(),
                "-H",
                f"Authorization: Bearer {key}",
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout[-5000:]
    assert int(re.search(r"(\d+) generated", result.stdout)[1]) > 500


@pytest.mark.slow
def test_no_request_fails_in_the_housekeeping_drill(tmp_path):
    chance = random.Random(0)
    log = [f"{n % 1500},{chance.randrange(200)},{1_700_000_000 + 60 * n}" for n in range(15_000)]
    (tmp_path / "log.csv").write_text("\n".join(["user_id,item_id,at", *log]))
    alone = "import typer, bench.drill; typer.run(bench.drill.drill)"  # the others need their peers
    drill = [sys.executable, "-c", alone, tmp_path / "log.csv", "--idle-seconds", "1"]
    output = subprocess.check_output(drill, cwd=CHECKOUT, text=True)
    assert output.count("; 0 failed") == 5


def memory_cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)


@pytest.mark.slow
def test_input_beyond_the_limits_is_refused_under_a_memory_cap(reel, tmp_path):
    for name, start, filler, kind, cause in [
        ("line.csv.gz", b"user_id,item_id\na,", b"x", "events", "64 KiB"),
        ("array.json.gz", b"[", b"{},", "items", "64 MiB"),
        ("guide.xml.gz", b"<tv><programme><title>", b"x", "guide", "1 MiB"),
    ]:
        megabyte = gzip.compress(filler * 2**20)
        (tmp_path / name).write_bytes(gzip.compress(start) + megabyte * 600)
        result = pgreel(
            "load", kind, tmp_path / name, "--db", reel.url, check=False, preexec_fn=memory_cap
        )
        assert result.returncode == 1 and cause in result.stderr, result.stderr
    key = create_key(reel.connection, "k", Scope.WRITE)
    with serving("serve", "--db", reel.url, "--workers", 1, preexec_fn=memory_cap) as (_, address):
        assert fetch(f"{address}/v1/events", key, b"[" + b"{}," * 2_500_000 + b"{}]")[0] == 413
        assert fetch(f"{address}/v1/events", key, b"[" * 5_000_000)[0] == 400
        assert fetch(f"{address}/v1/home?user_id=a&n=1001", key)[0] == 400
        assert fetch(f"{address}/v1/home?user_id=a", key)[0] == 200


@pytest.mark.slow
def test_lists_come_from_a_standby_and_writes_go_to_the_primary_through_pgbouncer():
    with ExitStack() as stack:
        primary = stack.enter_context(own_server())
        install(primary.url("postgres"))
        reel = stack.enter_context(Reel(primary.url("postgres")))
        reel.execute("CREATE ROLE api LOGIN; SELECT reel.set_duties('api', '{serving, ingest}')")
        key = create_key(reel.connection, "k", Scope.WRITE)
        reel.record(*views({"ann": "a b c", "bob": "a"}))
        reel.refresh()
        standby = stack.enter_context(standby_of(primary))
        urls = [stack.enter_context(pgbouncer_for(server, "api")) for server in (primary, standby)]
        _, address = stack.enter_context(
            serving("serve", "--db", urls[0], "--replica", urls[1], "--workers", 2)
        )

        def listed(route="recommendations"):
            status, answer = fetch(f"{address}/v1/{route}?user_id=bob", key)
            assert status == 200, answer
            return ids(answer.get("items") or answer["rows"][0]["items"])

        with Reel(standby.url("postgres")) as reader, ThreadPoolExecutor(8) as pool:
            reader.execute("SELECT pg_wal_replay_pause()")
            assert fetch(f"{address}/v1/events", key, [event("bob", "b")])[1]["stored"] == 1
            guide = [{"channel_id": "one", "starts_at": 1_700_000_000, "title": "News"}]
            assert fetch(f"{address}/v1/guide", key, guide, "PUT")[1]["stored"] == 1
            assert list(pool.map(listed, ["recommendations", "home"] * 40)) == [["b", "c"]] * 80
            reader.execute("SELECT pg_wal_replay_resume()")
        wait_for(lambda: listed() == ["c"])
        wait_for(lambda: reel.count("reel_core.impressions") > 80)
        standby.stop()
        assert listed() == ["c"]
