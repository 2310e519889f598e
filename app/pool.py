"""One pooled connection for each request that needs one."""

from typing import Any

from flask import Flask, current_app, g
from psycopg_pool import ConnectionPool

from pgreel.database import Connection, fetch_value

WAIT_SECONDS = 2


def attach(app: Flask, url: str, size: int) -> None:
    app.extensions["pool"] = ConnectionPool(
        url,
        min_size=1,
        max_size=size,
        timeout=WAIT_SECONDS,
        # Retries back off without bound until this; then the next request starts them anew.
        reconnect_timeout=5,
        open=True,
        kwargs={
            "autocommit": True,
            "client_encoding": "UTF8",
            "connect_timeout": 5,
            "fallback_application_name": "pgreel serve",
            "prepare_threshold": None,
        },
    )
    app.teardown_appcontext(_release)


def call(query: str, *arguments: object) -> Any:
    return fetch_value(connection(), query, *arguments)


def change(query: str, *arguments: object) -> Any:
    """A call that writes. It must see what others commit while it waits for a lock."""
    with connection().transaction():
        connection().execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        return call(query, *arguments)


def connection() -> Connection:
    if "connection" not in g:
        g.connection = current_app.extensions["pool"].getconn()
    held: Connection = g.connection
    return held


def _release(error: BaseException | None) -> None:
    connection: Connection | None = g.pop("connection", None)
    if connection is not None:
        pool = current_app.extensions["pool"]
        if connection.broken:
            pool.check()  # after a restart of the server, the idle ones are dead too
        pool.putconn(connection)
