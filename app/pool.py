"""Pooled connections: to the primary, and for lists, to a replica while one answers."""

import time
from typing import Any

import psycopg
from flask import Flask, current_app, g
from psycopg_pool import ConnectionPool

from pgreel.database import Connection, fetch_value

# Citus reports a worker that is lost during a transaction as an internal error.
OUTAGES = psycopg.OperationalError, psycopg.errors.InternalError_
WAIT_SECONDS = {"pool": 2, "replica": 0.5}
REPLICA_REST_SECONDS = 5


def attach(app: Flask, url: str, replica_url: str | None, size: int) -> None:
    for name, target in ("pool", url), ("replica", replica_url):
        app.extensions[name] = target and ConnectionPool(
            target,
            min_size=1,
            max_size=size,
            timeout=WAIT_SECONDS[name],
            # Retries back off without bound until this; then the next request starts them anew.
            reconnect_timeout=5,
            open=True,
            kwargs={
                "autocommit": True,
                "client_encoding": "UTF8",
                "connect_timeout": 5,
                "tcp_user_timeout": 5000,
                "fallback_application_name": "pgreel serve",
                "prepare_threshold": None,  # PgBouncer hands each transaction another backend
            },
        )
    app.extensions["replica_rests_until"] = 0
    app.teardown_appcontext(_release)


def call(query: str, *arguments: object) -> Any:
    return fetch_value(connection(), query, *arguments)


def read(query: str, *arguments: object) -> Any:
    """A call that only reads, and may see data that is a moment old."""
    state = current_app.extensions
    if state["replica"] and time.monotonic() > state["replica_rests_until"]:
        try:
            return fetch_value(connection("replica"), query, *arguments)
        except psycopg.OperationalError as error:
            current_app.logger.warning("replica unavailable, so the primary answers: %s", error)
            state["replica_rests_until"] = time.monotonic() + REPLICA_REST_SECONDS
    return call(query, *arguments)


def change(query: str, *arguments: object) -> Any:
    """A call that writes. It must see what others commit while it waits for a lock, and it must not
    keep a thread from the lists for long."""
    with connection().transaction():
        connection().execute(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '5s'"
        )
        return call(query, *arguments)


def connection(pool: str = "pool") -> Connection:
    held: dict[str, Connection] = g.setdefault("connections", {})
    if pool not in held:
        held[pool] = current_app.extensions[pool].getconn()
    return held[pool]


def _release(error: BaseException | None) -> None:
    for name, held in g.pop("connections", {}).items():
        pool = current_app.extensions[name]
        if held.broken:
            pool.check()  # after a restart of the server, the idle ones are dead too
        pool.putconn(held)
