import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import psycopg
import typer

from pgreel.batch.driver import drive
from pgreel.cli.output import describe_error, tell
from pgreel.cli.runs import relay
from pgreel.cli.target import Database, find_target
from pgreel.database import Connection, Target, fetch_value
from pgreel.errors import PgreelError
from pgreel.installation import connect, installation_fault

commands = typer.Typer()

TICK_SECONDS = 0.25
IDLE_SECONDS = 2
PRESENCE_SECONDS = 15


@commands.command()
def worker(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Exit when no job can be taken.")] = False,
    db: Database = None,
) -> None:
    """Tick, keep the nightly schedule unless pg_cron does, and build svd, lsa and ease."""
    target = find_target(context, db)
    tell(f"Writing to {target.label}")
    if once:
        with connect(target) as connection:
            connection.add_notice_handler(relay)
            _tick(connection)
            return _take_jobs(connection)
    # Another release's installation is an error. A server that does not answer may be restarting.
    with suppress(psycopg.OperationalError):
        connect(target).close()
    # On connections of their own, so that no build holds a tick up.
    for work, period in (_tick, TICK_SECONDS), (_show_presence, PRESENCE_SECONDS):
        threading.Thread(target=_repeat, args=(target, work, period), daemon=True).start()
    _repeat(target, _take_jobs, IDLE_SECONDS)


def _tick(connection: Connection) -> None:
    connection.execute("CALL reel.tick()")


def _show_presence(connection: Connection) -> None:
    connection.execute("SELECT reel_core.note_task('worker')")


def _take_jobs(connection: Connection) -> None:
    while fetch_value(connection, "SELECT reel_core.claim_due_task()") == "upkeep":
        connection.execute("CALL reel.upkeep()")
    while run_id := fetch_value(connection, "SELECT reel_core.take_job()"):
        drive(connection, run_id)


def _repeat(target: Target, work: Callable[[Connection], None], period: float) -> None:
    while True:
        try:
            with connect(target) as connection:
                connection.add_notice_handler(relay)
                # After an upgrade, connecting again says what is wrong.
                while not installation_fault(connection):
                    began = time.monotonic()
                    work(connection)
                    time.sleep(max(0, began + period - time.monotonic()))
        except (PgreelError, psycopg.Error, MemoryError) as error:
            tell(f"Error: {describe_error(error)}")
            time.sleep(IDLE_SECONDS)
