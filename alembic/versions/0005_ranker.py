"""First views, for the order in which titles are watched."""

from pgreel.install import run_migration_scripts

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_migration_scripts(revision, "first_views")
