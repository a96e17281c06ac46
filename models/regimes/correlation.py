"""`correlation`: each regime is one correlation, and nothing else may change.

Of levels, it is standardized `y` regressed on standardized `x`, told as Pearson's r.

Of changes, each series is divided by its local volatility, and far-out days weigh less, as under a
Student distribution. The pair is then turned and scaled so that its overall correlation is 0: the
sum and the difference of the two series have equal variance, until the correlation moves.
"""

from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.changes import changes_of, settle_kinds
from regimewatch.models.job import Floats, Job
from regimewatch.models.model import (
    RARER_IN_PAIRS,
    Alerting,
    Bar,
    Description,
    Inputs,
    Model,
    Statistics,
    one_change_in,
)
from regimewatch.models.numerics.arithmetic import unchecked_log
from regimewatch.models.numerics.pearson import pearson
from regimewatch.models.numerics.spans import Spans, standardized
from regimewatch.models.numerics.windows import mean_or, robust_square, shift, totals, window_mean
from regimewatch.models.regimes import regression

VOLATILITY_REACH = 30  # observations on each side
TAILS = 6.0  # degrees of freedom
PRIOR_OBSERVATIONS = 6.0  # a regime's correlation is within 1 / sqrt(6) of the overall one
# A change of exactly 0 may be a stale quote, which says nothing, or a rounded one, which says
# much. At half weight, neither moves the correlation far as such days grow more common.
TIE_WEIGHT = 0.5


class Rows(NamedTuple):
    information: Array  # in independent normal observations
    excess: Array  # of the sum's squares over the difference's, on the same scale


def inputs(job: Job) -> Inputs:
    length = len(job.y)
    shortest = min(max(length // 10, 10), 30)
    y, x = changes_of(job)
    return Inputs(y, x, shortest, one_change_in(length) + RARER_IN_PAIRS)


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    pair = jnp.stack([y, x])
    ties = jnp.where((pair == 0).any(axis=0), TIE_WEIGHT, 1.0)
    u, v = _unit_volatility(pair)
    squares = jnp.stack([u + v, u - v]) ** 2
    weight = ties
    for _ in range(3):
        squares /= mean_or(weight * squares, 1.0)[:, None] + 1e-12
        weight = ties * (TAILS + 2) / (TAILS + squares.sum(axis=0))
    squares *= weight / (mean_or(weight * squares, 1.0)[:, None] + 1e-12)
    total, excess = squares[0] + squares[1], squares[0] - squares[1]

    # Scale by the spread that the excess really has, so that the evidence stays calibrated.
    repeat = jnp.prod(mean_or(jnp.stack([u, v]) * shift(jnp.stack([u, v]), 1), 0.0))
    repeat = jnp.clip(repeat / (mean_or(u**2, 1.0) * mean_or(v**2, 1.0) + 1e-12), 0.0, 0.95)
    variance = mean_or(excess**2, 1.0) * (1 + repeat) / (1 - repeat)
    worth = mean_or(total, 0.0) / (variance + 1e-12)
    rows = totals(jnp.nan_to_num(worth * jnp.stack([total, excess])))
    return Statistics.single(Rows(*rows))


def _unit_volatility(pair: Array) -> Array:
    reach = 3 * jnp.sqrt(robust_square(pair))[:, None]
    pair -= mean_or(jnp.clip(pair, -reach, reach), 0.0)[:, None]
    size = jnp.abs(pair)
    overall = mean_or(size, 0.0)[:, None]
    local = window_mean(size, VOLATILITY_REACH, VOLATILITY_REACH, prior=overall, strength=1.0)
    # Changes that differ only by rounding, as along a straight line, are no changes.
    return jnp.where(overall > 1e-9 * reach, pair / (local + 1e-300), 0 * pair)


def evidence(start: Rows, end: Rows) -> Array:
    """Laplace's approximation in Fisher's z, against a correlation equal to the overall one."""
    information = end.information - start.information + PRIOR_OBSERVATIONS
    r = (end.excess - start.excess) / information
    return -0.5 * (
        information * unchecked_log(1 - r**2) + unchecked_log(information / PRIOR_OBSERVATIONS)
    )


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    y, x = changes_of(job)
    used = np.isfinite(y).astype(float)
    persistent = job.options.errors == "ar1"
    parameters = pearson(np.nan_to_num(y), np.nan_to_num(x), used, spans, persistent=persistent)
    r = parameters["estimate"]
    # Of a bivariate normal, with both series standardized within each regime.
    terms = np.log(2 * np.pi) + 1 + 0.5 * np.log(np.maximum(1 - r**2, 1e-12))
    return Description(parameters, spans.spread(r), float(-spans.sum(used) @ terms), len(spans))


def level_inputs(job: Job) -> Inputs:
    """As for a regression, except that volatility is no change at any persistence."""
    flavour = regression.Flavour(job.options.errors == "ar1", scaled_from=0.0)
    return regression.inputs(job)._replace(flavour=flavour)


def describe_levels(job: Job, spans: Spans, extras: Floats, candidate: int) -> Description:
    assert job.x is not None
    y, x, persistent = standardized(job.y), standardized(job.x), job.options.errors == "ar1"
    lines = regression.describe_lines(job, y, x[None], spans, extras, candidate, scaled_from=0.0)
    return as_correlations(lines, y, x, spans, persistent=persistent)


def as_correlations(
    lines: Description, y: Floats, x: Floats, spans: Spans, *, persistent: bool
) -> Description:
    """Lines through standardized levels, with Pearson's r as their estimate."""
    parameters = pearson(y, x, np.ones(len(y)), spans, persistent=persistent)
    parameters["slope"] = lines.parameters["estimate"]
    parameters |= {name: lines.parameters[name] for name in ("intercept", "sigma")}
    return lines._replace(
        parameters=parameters, fitted=spans.spread(parameters["estimate"]), moves=None
    )


_correlation = partial(
    Model,
    paired=True,
    fits_level=False,
    errors=("ar1", "independent"),
    sizes="correlation",
    estimate="Correlation",
    aspect="correlation",
    decimals=2,
)
OF_LEVELS = _correlation(
    level_inputs,
    regression.statistics,
    regression.evidence,
    describe_levels,
    sampler="correlation",
    alerting=Alerting(Bar(0.9), Bar(0.9), news_days=730, slack_days=60),
    caveat="This is the correlation of levels: whether the two were high at the same times "
    "within a regime. Unrelated series that both drift often score high, so it describes an era "
    "and is no evidence of a link. The correlation of changes tests for one.",
)
MODEL = _correlation(
    inputs,
    statistics,
    evidence,
    describe,
    basis="changes",
    settle=settle_kinds,
    # The prior is so wary that a steady pair hardly ever comes near this bar.
    alerting=Alerting(Bar(0.75), Bar(0.75), news_days=730, slack_days=60),
    by_basis={"levels": OF_LEVELS},
    caveat="This is the correlation of changes: whether the two move together from one "
    "observation to the next. It says nothing of where they drift over months, or of what causes "
    "what.",
)
