"""What keeps heartbeats, narrow filters and repeated loads cheap."""

from pgreel.install import run_migration_scripts

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_migration_scripts(revision, "checkpoints", "facets", "item_namings")
