from datetime import datetime
from typing import Annotated

import typer

from pgreel.cli.output import AsJson, say, show_json
from pgreel.cli.target import Database, writing
from pgreel.database import fetch_rows

commands = typer.Typer()

RESULT = """
    SELECT l.*, count(*) FILTER (WHERE phase <> 'launched') AS weeks_before,
        count(*) FILTER (WHERE phase = 'launched') AS weeks_after
    FROM reel_core.lifts l JOIN reel.lift_weeks USING (lift_id)
    WHERE lift_id = %s GROUP BY l.lift_id"""


@commands.command()
def lift(
    context: typer.Context,
    launch: Annotated[
        datetime, typer.Option(formats=["%Y-%m-%d"], help="The first day with the recommender.")
    ],
    weeks: Annotated[int, typer.Option(min=1, max=156, help="At most so many after it.")] = 26,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Compare the views since a launch with a forecast from the weeks before it."""
    from pgreel.batch.lift.estimate import measure_lift  # scipy is slow to import

    with writing(context, db) as connection:
        lift_id = measure_lift(connection, launch.date(), weeks)
        (result,) = fetch_rows(connection, RESULT, lift_id)
    if as_json:
        return show_json(result)
    say(
        "Lift: {lift:+.1%} (95% interval: {low:+.1%} to {high:+.1%}) over {weeks_after} weeks, "
        "from {weeks_before} before and a {customer_base} customer base. "
        "Validation error: {validation_error:.1%}.\n"
        "Kept in reel.lifts and reel.lift_weeks as lift {lift_id}.".format_map(result)
    )
