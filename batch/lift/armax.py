"""A regression with ARMA(1, 1) errors, forecast with all its uncertainty.

With a year of weeks, the single best fit understates how long errors persist, and its intervals
are too narrow. So every (ar, ma) on a grid is fitted exactly, and counts by its likelihood.
"""

from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular, toeplitz

Floats: TypeAlias = NDArray[np.float64]

# Even in arcsine, which is Jeffreys' prior, so that errors close to a random walk get their due.
GRID = list(product(np.sin(np.linspace(-1.1, 1.5, 21)), np.linspace(-0.8, 0.8, 9)))
DRAWS = 4000


@dataclass(frozen=True)
class Fit:
    log_weight: float
    mean: Floats  # of the future
    covariance: Floats  # of the future, over the noise's variance
    squares: float  # of the whitened residuals


def fit(past: Floats, inputs: Floats, ar: float, ma: float) -> Fit:
    """Generalised least squares. `inputs` has the past's rows, then the future's."""
    known = len(past)
    lag_one = (1 + ar * ma) * (ar + ma) / (1 + 2 * ar * ma + ma**2)
    correlation = toeplitz(np.append(1, lag_one * ar ** np.arange(len(inputs) - 1)))
    root = cholesky(correlation[:known, :known], lower=True)
    y, x, cross = (
        solve_triangular(root, part, lower=True)
        for part in (past, inputs[:known], correlation[:known, known:])
    )
    gram = x.T @ x
    coefficients = np.linalg.solve(gram, x.T @ y)
    residuals = y - x @ coefficients
    squares = max(float(residuals @ residuals), 1e-18)
    unexplained = inputs[known:] - cross.T @ x
    return Fit(
        -np.log(np.diag(root)).sum()
        - np.linalg.slogdet(gram)[1] / 2
        - (known - x.shape[1]) / 2 * np.log(squares),
        inputs[known:] @ coefficients + cross.T @ residuals,
        correlation[known:, known:]
        - cross.T @ cross
        + unexplained @ np.linalg.solve(gram, unexplained.T),
        squares,
    )


def forecast(past: Floats, inputs: Floats) -> Floats:
    """Possible futures, one to a row. An input that tells nothing new about the past is dropped."""
    design = np.ones((len(inputs), 1))
    for column in inputs.T:
        wider = np.column_stack([design, column - column[: len(past)].mean()])
        if np.linalg.matrix_rank(wider[: len(past)], tol=1e-6) == wider.shape[1]:
            design = wider
    fits = [fit(past, design, ar, ma) for ar, ma in GRID]
    weights = np.exp(np.array([f.log_weight for f in fits]) - max(f.log_weight for f in fits))
    chance = np.random.default_rng(0)
    futures = []
    for one, count in zip(fits, chance.multinomial(DRAWS, weights / weights.sum()), strict=True):
        if count:
            noise = chance.standard_normal((count, len(one.mean)))
            variances = one.squares / chance.chisquare(len(past) - design.shape[1], (count, 1))
            futures.append(one.mean + np.sqrt(variances) * (noise @ cholesky(one.covariance)))
    return np.concatenate(futures)
