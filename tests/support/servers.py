"""Servers of a test's own, for what needs settings, restarts or a second machine."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from pgreel.embedded.server import EmbeddedServer
from support.components import missing
from support.processes import free_port, is_listening
from support.reel import wait_for

AS_SERVER_USER = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}


@contextmanager
def own_server(**settings):
    """Its socket can be reached by the server's own user, as pg_cron and a standby need."""
    with tempfile.TemporaryDirectory(prefix="pgreel-") as home:
        server = EmbeddedServer(Path(home))
        server.start()
        try:
            for folder in home, server.folder:
                Path(folder).chmod(0o711)
            with (server.data / "postgresql.conf").open("a") as configuration:
                for name, value in settings.items():
                    line = f"{name.replace('__', '.')} = '{value}'\n"
                    configuration.write(line.format(socket=server.socket_folder))
            if settings:
                server.stop()
                server.start()
            yield server
        finally:
            server.stop()


@contextmanager
def standby_of(primary):
    with own_server() as standby:
        standby.stop()
        for entry in standby.data.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        backup = [primary.binaries / "pg_basebackup", "-R", "-c", "fast", "--no-sync"]
        subprocess.run(
            [*backup, "-D", standby.data, "-d", primary.url("postgres")],
            check=True,
            **AS_SERVER_USER,
        )
        for lock in standby.data.glob(".s.PGSQL.*"):  # the primary's
            lock.unlink()
        standby.start()
        yield standby


@contextmanager
def pgbouncer_for(server, user):
    """In transaction mode, with fewer backends than clients. Yields the URL."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    port, folder = free_port(), server.folder
    (folder / "users.txt").write_text(f'"{user}" ""\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npostgres = host={server.socket_folder}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {folder}/users.txt\n"
        "pool_mode = transaction\ndefault_pool_size = 2\nquery_wait_timeout = 2\n"
    )
    command = [program or missing("pgbouncer is not installed"), "-q", folder / "pgbouncer.ini"]
    with subprocess.Popen(command, **AS_SERVER_USER) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"postgresql://{user}@127.0.0.1:{port}/postgres"
        finally:
            process.terminate()
