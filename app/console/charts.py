"""The geometry of line plots, which a template draws as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 60, 690, 12, 212


@dataclass(frozen=True)
class Plot:
    lines: dict[str, str]  # each column's points
    band: str
    across: list[float]  # each row's place
    x_ticks: list[tuple[float, Any]]
    y_ticks: list[tuple[float, float]]


def plot(
    rows: Sequence[dict[str, Any]], x: str, columns: Sequence[str], band: Sequence[str] = ()
) -> Plot:
    """The vertical axis starts at zero. `band` names the columns of an interval's two ends."""
    places = [row[x].toordinal() if isinstance(row[x], date) else row[x] for row in rows]
    span = places[-1] - places[0] or 1
    across = [round(LEFT + (place - places[0]) / span * (RIGHT - LEFT), 1) for place in places]
    highest = max(row[name] or 0 for row in rows for name in [*columns, *band]) or 1
    unit = 10 ** math.floor(math.log10(highest / 5))
    step = next(unit * size for size in (1, 2, 5, 10, 20) if unit * size * 5 >= highest)
    steps = math.ceil(highest / step - 1e-9)

    def up(value: float) -> float:
        return float(round(BOTTOM - value / (step * steps) * (BOTTOM - TOP), 1))

    def points(name: str) -> list[str]:
        known = ((at, row[name]) for at, row in zip(across, rows, strict=True))
        return [f"{at},{up(value)}" for at, value in known if value is not None]

    labelled = sorted({round(n * (len(rows) - 1) / 4) for n in range(5)})
    return Plot(
        {name: " ".join(points(name)) for name in columns},
        " ".join(points(band[0]) + points(band[1])[::-1]) if band else "",
        across,
        [(across[n], rows[n][x]) for n in labelled],
        [(up(step * n), float(step * n)) for n in range(steps + 1)],
    )
