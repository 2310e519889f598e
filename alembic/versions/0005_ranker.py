"""First views, the ranker behind auto, and its stored lists."""

from pgreel.install import run_migration_scripts

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_migration_scripts(revision, "first_views", "ranker", "serving")
