"""The step "factorise": read a matrix that the database has prepared, and write arrays back."""

from collections.abc import Callable

from pgreel.batch.factors.build import Build
from pgreel.batch.factors.ease import ease
from pgreel.batch.factors.svd import lsa, svd
from pgreel.database import Connection

FACTORISERS: dict[str, Callable[[Build], None]] = {"ease": ease, "lsa": lsa, "svd": svd}


def factorise(connection: Connection, version: int) -> None:
    build = Build(connection, version)
    FACTORISERS[build.model](build)
    connection.execute(
        "UPDATE reel_core.versions SET engine = 'worker' WHERE version = %s", [version]
    )
