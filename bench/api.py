"""The API's throughput beside an empty route, and the latency of lists."""

import itertools
import multiprocessing
import selectors
import socket
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask

from bench.harness import Row, latencies, percentiles
from pgreel.app.server import Server
from pgreel.database import Connection, fetch_value, open_connection
from pgreel.keys import Scope, create_key

CLIENTS, SECONDS = 8, 4
MODELS = ["item_knn", "ease", "svd", "lsa", "auto"]


class EmptyServer(Server):
    def load(self) -> Flask:
        app = Flask(__name__)
        app.add_url_rule("/", "empty", lambda: "")
        return app


@contextmanager
def running(kind: type[Server], url: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = kind(url, None, "127.0.0.1", port, 2)
    server.cfg.set("loglevel", "error")
    process = multiprocessing.get_context("fork").Process(target=server.run)
    process.start()
    try:
        time.sleep(2)
        yield port
    finally:
        process.terminate()
        process.join()


def requests_a_second(port: int, paths: list[str], key: str) -> float:
    """Each client sends its next request when it has the whole answer."""
    head = f" HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {key}\r\n\r\n"
    requests = itertools.cycle(f"GET {path}{head}".encode() for path in paths)
    selector, answered = selectors.DefaultSelector(), 0
    for _ in range(CLIENTS):
        client = socket.create_connection(("127.0.0.1", port))
        client.sendall(next(requests))
        selector.register(client, selectors.EVENT_READ, (client, bytearray()))
    began = time.perf_counter()
    while time.perf_counter() < began + SECONDS:
        for ready, _ in selector.select():
            client, received = ready.data
            received += client.recv(65536)
            headers, _, body = received.partition(b"\r\n\r\n")
            if not headers.startswith(b"HTTP/1.1 200"):
                raise SystemExit(f"The server answered: {received!r}")
            if len(body) == int(headers.split(b"Content-Length: ")[1].split()[0]):
                answered += 1
                received.clear()
                client.sendall(next(requests))
    for registered in list(selector.get_map().values()):
        registered.data[0].close()
    return answered / SECONDS


def sample_users(connection: Connection, count: int) -> list[str]:
    query = "SELECT ARRAY(SELECT user_id FROM reel_core.profiles ORDER BY md5(user_id) LIMIT %s)"
    users: list[str] = fetch_value(connection, query, count)
    return users


def throughput(connection: Connection, url: str) -> Iterator[Row]:
    key, users = create_key(connection, "bench", Scope.READ), sample_users(connection, 5000)
    with running(EmptyServer, url) as empty, running(Server, url) as ours:
        for model in "item_knn", "auto":
            paths = [f"/v1/recommendations?user_id={user}&model={model}" for user in users]
            rounds = [
                (requests_a_second(ours, paths, key), requests_a_second(empty, ["/"], key))
                for _ in range(5)
            ]
            # In some rounds one worker accepts most of the clients, and the other idles.
            own, peer = map(max, zip(*rounds, strict=True))
            yield Row(f"GET /v1/recommendations, {model}", 1 / own, "an empty route", 1 / peer)


def listing(model: str) -> str:
    return f"SELECT * FROM reel.recommend(%s, model => '{model}')"


def changed_profiles(connection: Connection) -> Iterator[Row]:
    """The same users before and after one more view, which no tick has taken. Each request is a
    transaction of its own, as the API's are."""
    users = sample_users(connection, 300)

    def median(model: str) -> float:
        latencies(connection, listing(model), users)  # into the cache
        return statistics.median(latencies(connection, listing(model), users))

    stored = {model: median(model) for model in MODELS}
    connection.execute(
        """SELECT reel.record_events(jsonb_agg(jsonb_build_object('user_id', id, 'at', now(),
               'item_id', (SELECT item_id FROM reel.recommend(id, 1)))))
           FROM unnest(%s::text[]) id""",
        [users],
    )
    for model in MODELS:
        yield Row(f"recommend, just changed, {model}", median(model), "precomputed", stored[model])


def report_latency(connection: Connection, url: str) -> None:
    def refresh() -> None:
        with open_connection(url) as builder:
            builder.execute("CALL reel.refresh('item_knn')")

    users = sample_users(connection, 2000)
    for model in "item_knn", "auto":
        latencies(connection, listing(model), users[:200])
        print(
            f"recommend, {model}, idle: {percentiles(latencies(connection, listing(model), users))}"
        )
    (builder := threading.Thread(target=refresh)).start()
    during: list[float] = []
    for user in itertools.takewhile(lambda _: builder.is_alive(), itertools.cycle(users)):
        during += latencies(connection, listing("auto"), [user])
        time.sleep(0.005)
    print(f"recommend, auto, during a refresh: {percentiles(during)}", flush=True)
