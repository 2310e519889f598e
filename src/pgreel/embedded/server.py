"""Create, start and stop the embedded server."""

import fcntl
import hashlib
import os
import pwd
import shlex
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import platformdirs
import psycopg
from psycopg import sql

from pgreel.embedded.binaries import find_binaries
from pgreel.errors import PgreelError

SUPERUSER = "postgres"
PORT = 5432  # only names the socket file: the server opens no TCP port
LONGEST_SOCKET_FOLDER = 85  # bytes; a socket's whole path may have about 100
SETTINGS = """
listen_addresses = ''
unix_socket_permissions = 0700
shared_buffers = 256MB
max_wal_size = 4GB
"""


def default_home() -> Path:
    return Path(os.environ.get("PGREEL_HOME") or platformdirs.user_data_path("pgreel"))


class EmbeddedServer:
    """A PostgreSQL under one folder, reachable only through a socket in a private folder."""

    def __init__(self, home: Path) -> None:
        self.folder = home.expanduser().resolve() / "postgres"
        self.data = self.folder / "data"
        self.log = self.folder / "server.log"
        self.socket_folder = self.data
        if len(bytes(self.data)) > LONGEST_SOCKET_FOLDER or "," in str(self.data):
            name = hashlib.sha256(bytes(self.data)).hexdigest()[:16]
            self.socket_folder = Path(f"/tmp/pgreel-{os.geteuid()}-{name}")
        # PostgreSQL refuses to run as root.
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    @cached_property
    def binaries(self) -> Path:
        major = int((self.data / "PG_VERSION").read_text()) if self.exists() else None
        return find_binaries(major, for_server=True)

    def exists(self) -> bool:
        return (self.data / "PG_VERSION").exists()

    def url(self, database: str) -> str:
        host = quote(str(self.socket_folder))
        return f"postgresql://{SUPERUSER}@/{database}?host={host}&port={PORT}"

    def start(self) -> None:
        """Create the server if it is new, and start it unless it answers."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock():
            if not self.exists():
                self._create()
            self._make_private(self.socket_folder)
            if self.is_running():
                return
            sockets = "." if self.socket_folder == self.data else self.socket_folder
            # pg_cron, if it is loaded, would otherwise dial localhost, which is another server.
            own_host = "/proc/self/cwd" if self._account and sockets == "." else self.socket_folder
            options = f"-p {PORT} -k {sockets} -c {shlex.quote(f'cron.host={own_host}')}"
            self._run("pg_ctl", self.data, "start", "--wait", "--timeout=600", "-o", options)

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        if not self.exists():
            return False
        with self._lock():
            running = self.is_running()
            if running:
                self._run("pg_ctl", self.data, "stop", "--wait", "--mode=fast")
        return running

    def is_running(self) -> bool:
        ping = psycopg.pq.PGconn.ping(self.url("postgres").encode())
        return ping in (psycopg.pq.Ping.OK, psycopg.pq.Ping.REJECT)

    def has_database(self, name: str) -> bool:
        with psycopg.connect(self.url("postgres")) as connection:
            found = connection.execute("SELECT FROM pg_database WHERE datname = %s", [name])
            return found.rowcount == 1

    def create_database(self, name: str, *, replace: bool = False) -> None:
        database = sql.Identifier(name)
        with self._lock(), psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            if replace:
                connection.execute(sql.SQL("DROP DATABASE IF EXISTS {} (FORCE)").format(database))
            if not self.has_database(name):
                connection.execute(sql.SQL("CREATE DATABASE {}").format(database))

    def _create(self) -> None:
        # Built aside, so that an interrupted initdb leaves nothing that looks like a server.
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._make_private(draft)
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        self._run("initdb", draft, "-U", SUPERUSER, "-A", "trust", "-E", "UTF8", "--locale", locale)
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(SETTINGS)
        draft.rename(self.data)

    def _make_private(self, folder: Path) -> None:
        owner = self._account.pw_uid if self._account else os.geteuid()
        if not os.path.lexists(folder):
            folder.mkdir(mode=0o700)
            os.chown(folder, owner, self._account.pw_gid if self._account else -1)
        found = folder.lstat()
        if found.st_uid != owner or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
            user = pwd.getpwuid(owner).pw_name
            raise PgreelError(f"{folder} must be a folder that only its owner, {user}, can open.")

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _run(self, program: str, data: Path, *arguments: str) -> None:
        account = self._account
        handle = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
        # Through an open handle the account reaches its data folder even inside root's home,
        # so no other folder's mode has to change. Either way pg_ctl's shell does not see its name.
        location, cwd = (f"/proc/self/fd/{handle}", "/") if account else (".", str(data))
        try:
            with self.log.open("ab") as log:
                logged_before = log.tell()
                result = subprocess.run(
                    [self.binaries / program, "-D", location, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=cwd,
                    # PL/Python must find the server's Python, not this program's environment.
                    env={"PATH": f"{self.binaries}:/usr/bin:/bin", "LC_ALL": "C"}
                    | {name: value for name, value in os.environ.items() if "BLAS_" in name},
                    pass_fds=[handle],
                    start_new_session=True,
                    user=account.pw_uid if account else None,
                    group=account.pw_gid if account else None,
                    extra_groups=[] if account else None,
                )
        except PermissionError as error:
            raise PgreelError(
                f"The server's user cannot run {self.binaries / program}. "
                "Set PGREEL_PG_BIN to a folder that every user can read."
            ) from error
        finally:
            os.close(handle)
        if result.returncode:
            output = self.log.read_bytes()[logged_before:].decode(errors="replace")
            raise PgreelError(f"{program} failed for the embedded server:\n{output.strip()}")
