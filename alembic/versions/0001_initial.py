"""Tables, types and indexes."""

from importlib.resources import files

from alembic import op

revision = "0001"
down_revision = None

PARTS = (
    "operation",
    "catalogue",
    "events",
    "ratings",
    "models",
    "content",
    "realtime",
    "runs",
    "studies",
    "effect",
    "serving",
    "guide",
    "screen",
)


def upgrade() -> None:
    for part in PARTS:
        script = files("pgreel.migrations") / "versions" / revision / f"{part}.sql"
        op.get_bind().exec_driver_sql(
            script.read_text("utf-8"), execution_options={"no_parameters": True}
        )
