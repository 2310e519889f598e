"""An installation knows its routines, and each rule stands once."""

from pgreel.install import run_migration_scripts

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_migration_scripts(revision, "installation", "scopes")
