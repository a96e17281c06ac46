"""The posterior of an AR(1), under each of two assumptions on its first value.

    y_t - m = rho (y_(t-1) - m) + sigma e_t,   rho ~ Uniform(-1, 1),   sigma ~ HalfNormal

The first value is either conditioned on, or drawn from Normal(m, variance sigma^2 / (1 - rho^2)).
The mean m is 0 or, given an intercept, normal a priori and integrated out.
"""

from typing import Any, NamedTuple, get_args

import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions

from regimewatch.models.job import Floats
from regimewatch.models.options import Initial
from regimewatch.models.sampling.chains import Start
from regimewatch.models.sampling.runner import Run, estimates, sample

PARAMETERS = ("rho", "sigma")
FEWEST_PAIRS = 3
NOISE_PRIOR = float(np.sqrt(10))  # in the data's units, unless the data is noisier than that allows
MEAN_PRIOR = 10.0  # in standard deviations of the series

Runs = dict[Initial, Run]


class Data(NamedTuple):
    """Sufficient statistics, so that one program serves every length."""

    products: Any  # (3, 3) summed over time, of the vector (y_t - guess y_(t-1), y_(t-1), 1)
    guess: Any  # at rho. Residuals from it keep the digits that differences of sums would lose
    first: Any
    stationary: Any  # 1 or 0
    noise_prior: Any
    mean_prior: Any


def autoregression(data: Data) -> None:
    """The model."""
    rho = numpyro.sample("rho", distributions.Uniform(-1.0, 1.0))
    sigma = numpyro.sample("sigma", distributions.HalfNormal(data.noise_prior))
    # The innovation is a . vector - m b . vector.
    a, b = jnp.array([1.0, data.guess - rho, 0.0]), jnp.array([0.0, 0.0, 1 - rho])
    first = data.stationary * (1 - rho**2)  # the first value's precision, times sigma^2
    squares = (a @ data.products @ a + first * data.first**2) / sigma**2
    score = data.mean_prior * (a @ data.products @ b + first * data.first) / sigma**2
    information = data.mean_prior**2 * (b @ data.products @ b + first) / sigma**2
    count = data.products[2, 2] + data.stationary
    mean_gain = score**2 / (1 + information) - jnp.log1p(information)
    first_gain = data.stationary * jnp.log1p(-(rho**2))
    numpyro.factor("y", (mean_gain + first_gain - squares) / 2 - count * jnp.log(sigma))


def has_noise(y: Floats, *, intercept: bool) -> bool:
    """Whether there is a posterior: some error must be left when each value is predicted."""
    earlier, now = _pairs(y - np.nanmean(y) * intercept)
    if len(now) < FEWEST_PAIRS:
        return False
    return _least_squares(earlier, now)[1] > 1e-9 * float(np.nanmax(np.abs(y)))


def sample_both(y: Floats, seed: int, *, intercept: bool) -> Runs:
    """Draws of rho and sigma, under each assumption. A NaN in `y` marks a gap."""
    y = y - np.nanmean(y) * intercept
    earlier, now = _pairs(y)
    guess, noise = _least_squares(earlier, now)
    vectors = np.stack([now - guess * earlier, earlier, np.ones(len(now))])
    priors = max(NOISE_PRIOR, 3 * noise), intercept * MEAN_PRIOR * float(np.nanstd(y))
    reach = min(2 / np.sqrt(len(y)), 0.5)
    centre = {"rho": 2 * np.arctanh(guess * (1 - 1 / len(y))), "sigma": np.log(noise)}
    start = Start(centre, {"rho": reach, "sigma": reach / 2})
    statistics = vectors @ vectors.T, guess, y[0]
    return {
        initial: sample(
            autoregression, Data(*statistics, float(initial == "stationary"), *priors), start, seed
        )
        for initial in get_args(Initial)
    }


def disagreement(runs: Runs) -> str | None:
    """What to say if a mean under one assumption is outside its 90% interval under the other."""
    told = []
    for name in PARAMETERS:
        given, drawn = (estimates(runs[initial].draws[name]) for initial in get_args(Initial))
        if _outside(given, drawn) or _outside(drawn, given):
            told.append(f"{name} from {given['estimate']:.3g} to {drawn['estimate']:.3g}")
    if not told:
        return None
    return (
        "The two assumptions disagree, because the first value is not typical of the rest. Taking "
        f"it as a draw from the stationary distribution moves {' and '.join(told)}. "
        "Trust the conditional figures, unless you know that the process had long been running."
    )


def _outside(one: dict[str, Floats], other: dict[str, Floats]) -> bool:
    return not other["estimate_low"] <= one["estimate"] <= other["estimate_high"]


def _pairs(y: Floats) -> tuple[Floats, Floats]:
    both = ~np.isnan(y[:-1] + y[1:])
    return y[:-1][both], y[1:][both]


def _least_squares(earlier: Floats, now: Floats) -> tuple[float, float]:
    rho = float(np.clip(earlier @ now / (earlier @ earlier or 1.0), -1.0, 1.0))
    return rho, float(np.sqrt(np.mean((now - rho * earlier) ** 2)))
