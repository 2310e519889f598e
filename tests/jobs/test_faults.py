"""kill -9, again and again, under load. The test stands in for the init system."""

import contextlib
import http.client
import itertools
import os
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, Popen

import psycopg
import pytest
from support import samples
from support.http import fetch
from support.processes import serving
from support.realtime import clips, rebuilt_state, stored_state
from support.reel import Reel, event, wait_for
from support.servers import own_server

from pgreel.errors import PgreelError
from pgreel.install import install
from pgreel.keys import Scope, create_key


def children(pid):
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def attempt(*request):
    try:
        status, answer = fetch(*request)
    except (OSError, http.client.HTTPException):
        return None
    assert status in (200, 503), answer
    return answer if status == 200 else None


@pytest.mark.slow
def test_nothing_acknowledged_is_lost_or_doubled_and_no_list_is_half_a_model():
    with own_server() as server, contextlib.ExitStack() as stack:
        url = server.url("postgres")
        install(url)
        with Reel(url) as reel:
            ratings = samples.random_ratings(0, users=300, items=100)
            reel.upsert(
                *({"item_id": f"i{n}"} for n in range(100)), *clips(*(f"c{n}" for n in range(20)))
            )
            samples.record(reel, ratings)
            reel.refresh("item_knn")
            reel.build("svd")
            key = create_key(reel.connection, "k", Scope.WRITE)
            expected = reel.recommend("u1", 5, "item_knn")
        api, address = stack.enter_context(
            serving("serve", "--db", url, "--workers", 2, stderr=DEVNULL)
        )
        stop, now = threading.Event(), int(time.time())

        def write():
            """The load is on other users and items, so u1's list must never change."""
            for number in itertools.count():
                batch = [
                    event(
                        f"w{number % 50}",
                        f"c{(number + n) % 20}",
                        now,
                        seconds=1,
                        event_id=f"{number}-{n}",
                    )
                    for n in range(5)
                ]
                while not attempt(f"{address}/v1/events", key, batch):
                    time.sleep(0.05)
                if stop.is_set():
                    return 5 * (number + 1)

        def read():
            answered = 0
            while not stop.wait(0.01):
                if answer := attempt(
                    f"{address}/v1/recommendations?user_id=u1&model=item_knn", key
                ):
                    assert [row["score"] for row in answer["items"]] == pytest.approx(
                        [row["score"] for row in expected]
                    )
                    answered += 1
            return answered

        def start(*arguments):
            return Popen(
                [sys.executable, "-m", "pgreel", *arguments, "--db", url],
                stdout=DEVNULL,
                stderr=DEVNULL,
            )

        def is_up():
            with contextlib.suppress(PgreelError, psycopg.OperationalError):
                server.start()
                with Reel(url):
                    return True

        def kill_backend_of_a_refresh():
            with Reel(url) as watcher:
                building = """SELECT backend_pid FROM reel.runs r
                    JOIN reel_core.runs USING (run_id) WHERE r.state = 'running'"""
                while not (pid := watcher.value(building)):
                    if processes["refresh"].poll() is not None:
                        restart("refresh")
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

        def kill_postmaster():
            os.kill(int((server.data / "postmaster.pid").read_text().split()[0]), signal.SIGKILL)

        def restart(name):
            processes[name].kill()
            processes[name].wait()
            processes[name] = start(*commands[name])

        commands = {
            "worker": ["worker"],
            "refresh": ["refresh", "--model", "item_knn", "--model", "svd"],
        }
        processes = {name: start(*arguments) for name, arguments in commands.items()}
        faults = [
            kill_postmaster,
            kill_backend_of_a_refresh,
            lambda: restart("worker"),
            lambda: restart("refresh"),
            lambda: os.kill(children(api.pid)[0], signal.SIGKILL),
        ]
        with ThreadPoolExecutor(2) as pool:
            writer, reader = pool.submit(write), pool.submit(read)
            try:
                chance = random.Random(0)
                for fault in chance.sample(faults * 3, 15):
                    time.sleep(chance.uniform(0.5, 1.5))
                    fault()
                    time.sleep(0.1)
                    wait_for(is_up)
                    wait_for(lambda: attempt(f"{address}/readyz"))
                stop.set()
                acknowledged = writer.result()
                with Reel(url) as reel:
                    wait_for(lambda: reel.value("SELECT events FROM reel.backlog") == 0)
            finally:
                stop.set()
                for process in processes.values():
                    process.kill()
                    process.wait()
        assert reader.result() > 100 and acknowledged > 500
        with Reel(url) as reel:
            assert reel.count("reel.events WHERE user_id LIKE 'w%'") == acknowledged
            assert stored_state(reel) == rebuilt_state(reel) != [[], [], []]
            wait_for(lambda: not reel.count("reel.runs WHERE state = 'running'"))
            reel.refresh()
            assert reel.count("reel.health WHERE status = 'error'") == 0
