"""From weekly views to a stored lift."""

from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np

from pgreel.batch.lift.armax import Floats, forecast
from pgreel.database import Connection, fetch_rows, fetch_value
from pgreel.errors import PgreelError

Week: TypeAlias = dict[str, Any]

FEWEST_WEEKS, MOST_WEEKS = 20, 156
# At the start of a log, every user looks new.
WEEKS_TO_SETTLE = 4


@dataclass(frozen=True)
class Estimate:
    lift: float
    low: float
    high: float
    validation_error: float
    bands: Floats  # forecast, low and high, for each week from the validation's first on


def estimate(views: Floats, customers: Floats, new_customers: Floats, before: int) -> Estimate:
    """It models the logarithm of views per customer, since noise and lift grow with the base."""
    per_customer = np.log(views / customers)
    inputs = np.column_stack([np.log(customers), new_customers / customers])

    def futures(start: int, end: int) -> Floats:
        return np.exp(forecast(per_customer[:start], inputs[:end])) * customers[start:end]

    trained = before - before // 4
    validation, launched = futures(trained, before), futures(before, len(views))
    bands = np.quantile(np.hstack([validation, launched]), [0.5, 0.025, 0.975], axis=0).T
    misses = bands[: before - trained, 0] - views[trained:before]
    low, high = np.quantile(views[before:].sum() / launched.sum(axis=1) - 1, [0.025, 0.975])
    return Estimate(
        float(views[before:].sum() / bands[before - trained :, 0].sum() - 1),
        float(low),
        float(high),
        float(np.sqrt(np.mean(misses**2)) / views[trained:before].mean()),
        bands,
    )


def _usable(weeks: list[Week], launch: date, weeks_after: int) -> tuple[list[Week], list[Week]]:
    """The unbroken runs of complete weeks on both sides of the launch."""

    def fault(week: Week) -> str | None:
        if not week["is_whole"]:
            return f"The week from {week['week']} lacks all or most of a day's views."
        if not week["customers"]:
            return (
                f"reel.customer_base has no count in the month up to the week from {week['week']}."
            )
        return None

    sides = (
        [w for w in weeks[::-1] if w["week"] < launch],
        [w for w in weeks if w["week"] >= launch],
    )
    earlier, later = (list(takewhile(lambda week: not fault(week), side)) for side in sides)
    if len(earlier) < FEWEST_WEEKS or not later:
        short, run = (sides[0], earlier) if len(earlier) < FEWEST_WEEKS else (sides[1], later)
        cause = fault(short[len(run)]) if len(short) > len(run) else None
        raise PgreelError(
            f"Too little history: lift needs {FEWEST_WEEKS} whole weeks of dated views before the "
            f"launch, and one after it. There are {len(earlier)} usable ones before {launch}, and "
            f"{len(later)} after. {cause or 'An experiment with a holdout needs no history.'}"
        )
    return earlier[:MOST_WEEKS][::-1], later[:weeks_after]


def measure_lift(connection: Connection, launch: date, weeks_after: int) -> int:
    """Fits, stores, and returns the lift's id."""
    supplied = fetch_value(connection, "SELECT EXISTS (SELECT FROM reel.customer_base)")
    weeks = fetch_rows(connection, "SELECT * FROM reel_core.weekly_views(%s, %s)", launch, supplied)
    weeks = weeks if supplied else weeks[WEEKS_TO_SETTLE:]
    earlier, later = _usable(weeks, launch, weeks_after)
    weeks = earlier + later
    columns = ("views", "customers", "new_customers")
    views, customers, new = (np.array([week[name] for week in weeks], float) for name in columns)
    result = estimate(views, customers, new, len(earlier))

    trained = len(weeks) - len(result.bands)
    bands = [[None] * 3] * trained + result.bands.tolist()
    phases = ["training"] * trained + ["validation"] * (len(earlier) - trained)
    phases += ["launched"] * len(later)
    with connection.transaction(), connection.cursor() as cursor:
        lift_id: int = fetch_value(
            connection,
            """INSERT INTO reel.lifts (launch, lift, low, high, validation_error, customer_base)
               VALUES (%s, %s, %s, %s, %s, %s) RETURNING lift_id""",
            launch,
            result.lift,
            result.low,
            result.high,
            result.validation_error,
            "supplied" if supplied else "derived",
        )
        cursor.executemany(
            "INSERT INTO reel.lift_weeks VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)",
            [
                (lift_id, week["week"], phase, *(week[name] for name in columns), *band)
                for week, phase, band in zip(weeks, phases, bands, strict=True)
            ],
        )
    return lift_id
