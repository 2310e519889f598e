"""Layers and registries; an installation knows its routines."""

from pgreel.install import run_migration_scripts

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_migration_scripts(revision, "installation", "scopes", "names", "registries")
