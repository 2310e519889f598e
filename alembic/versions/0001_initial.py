"""Tables, types and indexes."""

from pgreel.install import run_migration_scripts

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_migration_scripts(
        revision,
        "operation",
        "catalogue",
        "events",
        "ratings",
        "models",
        "content",
        "runs",
        "studies",
        "serving",
    )
