"""Real time, live TV, the home screen, measuring the effect, and running unattended."""

from pgreel.install import run_migration_scripts

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_migration_scripts(
        revision,
        "realtime",
        "effect",
        "guide",
        "screen",
        "privacy",
        "upkeep",
        "shards",
        "alterations",
    )
