"""The API on gunicorn."""

from flask import Flask
from gunicorn.app.base import BaseApplication

from pgreel.app import create_app

THREADS = 4  # per worker, each with a connection


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, url: str, replica_url: str | None, host: str, port: int, workers: int
    ) -> None:
        self._url, self._replica_url = url, replica_url
        self._settings = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": workers,
            "threads": THREADS,
            "limit_request_line": 8190,
            "proc_name": "pgreel",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        """Runs in each worker, after the fork, so that no two share a connection."""
        return create_app(self._url, THREADS, self._replica_url)
