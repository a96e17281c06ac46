"""`regression`: each regime has its own intercept, slope and noise of `y` on `x`.

With `errors="ar1"`, both series are whitened by each of several persistences, and the one with the
most evidence is used. Errors that are nearly a random walk are also divided by their local
volatility, which stands in for the regimes' own noise: a burst of it is then no change.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.job import Floats, Job
from regimewatch.models.model import (
    RARER_IN_PAIRS,
    Description,
    Inputs,
    Model,
    Statistics,
    one_change_in,
)
from regimewatch.models.numerics.arithmetic import unchecked_log
from regimewatch.models.numerics.linear import Moments, noise_evidence, running_moments, solve
from regimewatch.models.numerics.spans import Spans, explained, interval, ratio, standardized
from regimewatch.models.numerics.windows import mean_or, shift, totals, window_mean, window_sum

PERSISTENCE = (0.0, 0.25, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96, 1.0)
WANDERING = 0.8  # the persistence from which errors are divided by their local volatility
WIDE_PRIOR = 0.01  # the weight of the priors, as a share of one standardized observation
VOLATILITY_REACH = 15
TAILS = 5.0  # degrees of freedom


class Flavour(NamedTuple):
    persistent: bool
    scaled_from: float = WANDERING


class Rows(NamedTuple):
    sums: Moments
    log_scale: Array  # the sum of the logs of what each observation was multiplied by
    scaled: Array  # whether the noise is known to be 1


def inputs(job: Job) -> Inputs:
    assert job.x is not None
    x, y = standardized(job.x), standardized(job.y)
    # The priors centre on the overall line, and take their scale from what it leaves.
    rest = y - x * (x @ y) / len(y)
    rest = standardized(rest) if np.abs(rest).max() > 1e-9 else np.zeros_like(rest)
    shortest = min(max(len(y) // 10, 4), 10)
    return Inputs(
        rest,
        x,
        shortest,
        one_change_in(len(y)) + RARER_IN_PAIRS,
        None,
        Flavour(job.options.errors == "ar1"),
    )


def statistics(y: Array, x: Array, flavour: Flavour) -> Statistics:
    rho = jnp.array(PERSISTENCE if flavour.persistent else [0.0])[:, None]
    scaled = jnp.broadcast_to(flavour.persistent & (rho >= flavour.scaled_from), (len(rho), len(y)))
    weight = jnp.ones(scaled.shape)
    c = jnp.ones_like(y)
    if flavour.persistent:
        # The variance of a difference of AR(1) errors is 2 / (1 + rho) times the innovations'.
        weight = jnp.where(scaled, (_local_variance(y, x) * (1 + rho) / 2) ** -0.5, 1.0)
        c, x, y = (weight * (values - rho * shift(values, 1)) for values in (c, x, y))
    log_scale = totals(jnp.where(jnp.isnan(y), 0.0, unchecked_log(weight)))
    sums = running_moments(jnp.ones_like(weight), c, x, y * jnp.ones_like(weight))
    return Statistics(Rows(sums, log_scale, scaled))


def _local_variance(y: Array, x: Array) -> Array:
    """Of the errors' differences near each observation; more on a day when either series leaps."""
    dy, dx = y - shift(y, 1), x - shift(x, 1)
    own = jnp.nan_to_num(jnp.stack([dx * dy, dx * dx]))
    xy, xx = window_sum(own, 2 * VOLATILITY_REACH, 2 * VOLATILITY_REACH) - own
    squares = jnp.stack([dy - dx * xy / (xx + 1e-12), dx]) ** 2
    overall = mean_or(squares, 1.0)[:, None]
    local = window_mean(squares, VOLATILITY_REACH, VOLATILITY_REACH, overall, strength=1.0) + 1e-8
    leap = jnp.nan_to_num(squares / local).sum(axis=0)
    return local[0] * (TAILS + leap) / (TAILS + 2)  # as under a Student distribution


def evidence(start: Rows, end: Rows) -> Array:
    sums = end.sums.since(start.sums)
    squares, occam = solve(sums, jnp.where(start.scaled, 1.0, WIDE_PRIOR))
    known = -0.5 * (squares + sums.n * jnp.log(2 * jnp.pi))
    own = noise_evidence(sums.n, squares, jnp.asarray(WIDE_PRIOR))
    return occam + jnp.where(start.scaled, known, own) + end.log_scale - start.log_scale


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    assert job.x is not None
    return describe_lines(job.y, job.x, spans, persistent=job.options.errors == "ar1")


def describe_lines(y: Floats, x: Floats, spans: Spans, *, persistent: bool) -> Description:
    """Each regime's least-squares line. Persistent errors widen the slope's interval."""
    cy, cx = spans.centre(y), spans.centre(x)
    spread = spans.sum(cx**2)
    slope = ratio(spans.sum(cx * cy), spread)
    residuals = cy - spans.spread(slope) * cx
    freedom = np.maximum(spans.lengths - 2, 1)
    variance = spans.sum(residuals**2) / freedom
    rho = spans.persistence(residuals)
    both = np.clip(rho * spans.persistence(cx), 0.0, 0.999) if persistent else 0.0
    worth = (1 - both) / (1 + both)
    parameters = interval(slope, np.sqrt(ratio(variance, worth * spread)), worth * freedom)
    parameters |= {
        "intercept": spans.mean(y) - slope * spans.mean(x),
        "sigma": np.sqrt(variance),
        "persistence": rho,
    }
    return Description(
        parameters,
        y - residuals,
        spans.normal_log_likelihood(residuals, 1e-12 * float(y.var())),
        size=3 * len(spans),
        r_squared=explained(y, residuals),
    )


MODEL = Model(
    inputs,
    statistics,
    evidence,
    describe,
    paired=True,
    sampler="regression",
    estimate="Slope",
    aspect="slope",
)
