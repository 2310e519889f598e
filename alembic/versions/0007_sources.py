"""Attached tables of every kind, followed row by row."""

from pgreel.install import run_migration_scripts

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_migration_scripts(revision, "sources")
