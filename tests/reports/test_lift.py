import itertools
import json
from datetime import date, timedelta

import numpy as np
import pytest
from statsmodels.tsa.arima.model import ARIMA
from support.reel import event, pgreel

from pgreel.batch.lift import armax
from pgreel.batch.lift.estimate import estimate

FIRST_DAY = date(2024, 1, 1)


def simulated_weeks(seed, lift, before=50, after=12):
    """A growing base, whose newcomers watch more, with noise that lasts. It is additive, so the
    fitted model is not quite the true one."""
    chance = np.random.default_rng(seed)
    new = chance.poisson(chance.uniform(300, 900, before + after)).astype(float)
    customers = 50_000 + np.cumsum(new)
    ar, ma = chance.uniform(0, 0.85), chance.uniform(-0.3, 0.5)
    shocks, noise = chance.normal(0, 0.015, len(new) + 51), [0]
    for previous, shock in itertools.pairwise(shocks):
        noise.append(ar * noise[-1] + shock + ma * previous)
    views = (2 * customers + 6 * new) * (1 + np.array(noise[-len(new) :]))
    views[before:] *= 1 + lift
    return views, customers, new, before


def test_one_fit_forecasts_as_statsmodels_does():
    views, customers, new, before = simulated_weeks(0, 0)
    y, inputs = views / 1e4, np.column_stack([customers / 1e4, new / 1e3])
    oracle = ARIMA(y[:before], inputs[:before], order=(1, 0, 1)).fit(method="innovations_mle")
    own = armax.fit(
        y[:before], np.column_stack([np.ones(len(y)), inputs]), *oracle.arparams, *oracle.maparams
    )
    assert own.mean == pytest.approx(oracle.forecast(12, exog=inputs[before:]), rel=1e-5)


@pytest.mark.parametrize("runs", [20, pytest.param(300, marks=pytest.mark.slow)])
def test_a_planted_lift_is_recovered_and_none_is_found_without_one(runs):
    planted = [estimate(*simulated_weeks(seed, 0.15)) for seed in range(runs)]
    unplanted = [estimate(*simulated_weeks(runs + seed, 0)) for seed in range(runs)]
    mean = np.mean([result.lift for result in planted])
    covered = np.mean([result.low < 0.15 < result.high for result in planted])
    found = np.mean([result.low > 0 for result in planted])
    false_alarms = np.mean([not result.low < 0 < result.high for result in unplanted])
    print(f"mean {mean:.3f}, covered {covered:.3f}, found {found:.3f}, false {false_alarms:.3f}")
    slack = 3 * (0.05 * 0.95 / runs) ** 0.5
    assert mean == pytest.approx(0.15, abs=0.07 / runs**0.5)
    assert min(covered, found, 1 - false_alarms) >= 0.95 - slack


def record_weeks(reel, counts):
    reel.record(
        *(
            event(f"u{n % 40}", f"i{n}", f"{FIRST_DAY + timedelta(7 * week + n % 7)}T20:00Z")
            for week, count in enumerate(counts)
            for n in range(count)
        )
    )


def lift(reel, week, check=True):
    launch = FIRST_DAY + timedelta(weeks=week)
    return pgreel("lift", "--launch", launch, "--json", "--db", reel.url, check=check)


def test_the_command_stores_the_forecast_with_a_derived_or_supplied_base(reel):
    record_weeks(reel, [99, 101, 100] * 10 + [115] * 4 + [7])
    result = json.loads(lift(reel, 30).stdout)
    assert result["low"] < 0.15 < result["high"] < 0.18
    assert (result["customer_base"], round(result["validation_error"], 2)) == ("derived", 0.01)
    phases = "SELECT phase, count(*), count(forecast) FROM reel.lift_weeks GROUP BY 1 ORDER BY 1"
    assert reel.execute(phases).fetchall() == [
        ("launched", 4, 4),
        ("training", 20, 0),
        ("validation", 6, 6),
    ]
    # The same views, from 15% more customers, are no lift.
    reel.execute(
        """INSERT INTO reel.customer_base SELECT %s + 7 * week, 100 + 15 * (week >= 30)::integer, 0
           FROM generate_series(0, 34) week""",
        [FIRST_DAY],
    )
    assert json.loads(lift(reel, 30).stdout)["lift"] == pytest.approx(0, abs=0.01)


def test_too_little_history_or_a_gap_is_refused(reel):
    record_weeks(reel, [9] * 15 + [0] + [9] * 15)
    assert "Too little history" in lift(reel, 10, check=False).stderr
    assert "2024-04-15 lacks all" in lift(reel, 28, check=False).stderr
    assert reel.count("reel.lifts") == 0
