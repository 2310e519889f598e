"""Migrate, then re-apply sql/, in one transaction."""

import os

from alembic import context

from pgreel.database import locate
from pgreel.install import install_routines, migration_connection


def is_upgrade() -> bool:
    """`alembic current` runs this file too, and must change nothing."""
    try:
        return context.get_revision_argument() is not None
    except KeyError:
        return False


def migrate() -> None:
    upgrading = is_upgrade()
    url = context.config.attributes.get("url") or locate(os.environ.get("PGREEL_DB")).url
    with migration_connection(url, upgrading=upgrading) as (connection, driver):
        context.configure(connection=connection, version_table_schema="reel_core")
        context.run_migrations()
        if upgrading:
            install_routines(driver, force=context.config.attributes.get("force", False))


migrate()
