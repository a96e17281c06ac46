"""`regression`: each regime has its own intercept, slopes and noise of `y` on the regressors.

With `errors="ar1"`, all series are whitened by each of several persistences, and the one with the
most evidence is used. Errors that are nearly a random walk are also divided by their local
volatility, which stands in for the regimes' own noise: a burst of it is then no change.

Of changes, only the slopes may change, and the errors are always divided so.
"""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.changes import changes_of, settle_kinds
from regimewatch.models.errors import FitError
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
from regimewatch.models.numerics.linear import Products, noise_evidence, running_products, solve
from regimewatch.models.numerics.lines import Lines, fit_lines, line_moves, slope_moves
from regimewatch.models.numerics.spans import Spans, interval, ratio, standardized
from regimewatch.models.numerics.windows import mean_or, shift, totals, window_mean, window_sum

PERSISTENCE = (0.0, 0.25, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96, 1.0)
WANDERING = 0.8  # the persistence from which errors are divided by their local volatility
WIDE_PRIOR = 0.01  # the least weight of the priors, as a share of one standardized observation
UNDERSTATED = 8.0  # over the length: about how far an estimated persistence falls short
VOLATILITY_REACH = 15
# What each observation of plain normal errors gains, in logs, by having a say in its own weight.
FLATTERY = 0.1
TAILS = 5.0  # degrees of freedom


class Flavour(NamedTuple):
    persistent: bool
    scaled_from: float = WANDERING
    regressors: int = 1


class Rows(NamedTuple):
    sums: Products
    log_scale: Array  # the sum of the logs of what each observation was multiplied by
    scaled: Array  # whether the noise is known to be 1
    prior: Array  # the weight of the priors, and the noise that they expect


def inputs(job: Job) -> Inputs:
    y, *x = (values for _, values in job.series)
    flavour = Flavour(job.options.errors == "ar1", regressors=len(x))
    return _inputs(*_standardized(y, x), min(max(len(y) // 10, 4), 10), flavour)


def _standardized(y: Floats, regressors: list[Floats]) -> tuple[Floats, Floats]:
    """The priors centre on the overall line, and take their scale from what it leaves."""
    y, x = standardized(y), np.array([standardized(own) for own in regressors])
    rest = y - np.linalg.lstsq(x.T, y)[0] @ x
    return standardized(rest) if np.abs(rest).max() > 1e-9 else np.zeros_like(rest), x


def _inputs(y: Floats, x: Floats, shortest: int, flavour: Hashable) -> Inputs:
    log_odds = one_change_in(len(y)) + RARER_IN_PAIRS
    return Inputs(y, x if len(x) > 1 else x[0], shortest + len(x) - 1, log_odds, None, flavour)


def statistics(y: Array, x: Array, flavour: Flavour) -> Statistics:
    rho = jnp.array(PERSISTENCE if flavour.persistent else [0.0])[:, None]
    scaled = jnp.broadcast_to(flavour.persistent & (rho >= flavour.scaled_from), (len(rho), len(y)))
    weight, variance = jnp.ones(scaled.shape), jnp.ones_like(y)
    columns = [jnp.ones_like(y), *jnp.atleast_2d(x), y]
    if flavour.persistent:
        dy, dx = y - shift(y, 1), x - shift(x, 1)
        variance = _local_variance(dy, jnp.atleast_2d(dx))
        # The variance of a difference of AR(1) errors is 2 / (1 + rho) times the innovations'.
        weight = jnp.where(scaled, (variance * (1 + rho) / 2) ** -0.5, 1.0)
        columns = [values - rho * shift(values, 1) for values in columns]
    log_scale = totals(
        jnp.where(jnp.isnan(columns[-1]), 0.0, unchecked_log(weight) - FLATTERY * scaled)
    )
    sums = running_products([weight * values for values in columns])
    # Where the overall line leaves little but noise, no regime's line lies far from it.
    noise = mean_or(jnp.where(jnp.isnan(y), jnp.nan, variance), 0.0) / 2 * flavour.persistent
    prior = jnp.where(scaled, 1.0, jnp.clip(noise**2, WIDE_PRIOR, 1.0))
    return Statistics(Rows(sums, log_scale, scaled, prior), variance)


def _local_variance(dy: Array, dx: Array) -> Array:
    """Of the errors' differences near each observation; more on a day when any series leaps."""
    rest = jnp.concatenate([dx, dy[None]])
    while len(rest) > 1:  # take one regressor at a time out of the others, by its slopes nearby
        own = jnp.nan_to_num(rest[0] * rest)
        sums = window_sum(own, 2 * VOLATILITY_REACH, 2 * VOLATILITY_REACH) - own
        rest = rest[1:] - rest[0] * sums[1:] / (sums[0] + 1e-12)
    squares = jnp.concatenate([rest, dx]) ** 2
    overall = mean_or(squares, 1.0)[:, None]
    local = window_mean(squares, VOLATILITY_REACH, VOLATILITY_REACH, overall, strength=1.0) + 1e-8
    leap = jnp.nan_to_num(squares / local).sum(axis=0)
    return local[0] * (TAILS + leap) / (TAILS + len(squares))  # as under a Student distribution


def evidence(start: Rows, end: Rows) -> Array:
    sums = end.sums.since(start.sums)
    squares, occam = solve(sums, start.prior)
    known = -0.5 * (squares + sums.n * jnp.log(2 * jnp.pi))
    own = noise_evidence(sums.n, squares, start.prior)
    return occam + jnp.where(start.scaled, known, own) + end.log_scale - start.log_scale


def describe(job: Job, spans: Spans, extras: Floats, candidate: int) -> Description:
    y, *x = (values for _, values in job.series)
    return describe_lines(job, y, np.array(x), spans, extras, candidate, WANDERING)


def describe_lines(
    job: Job,
    y: Floats,
    x: Floats,
    spans: Spans,
    variance: Floats,
    candidate: int,
    scaled_from: float,
) -> Description:
    """Each regime's line by generalized least squares, under the errors that the engine chose."""
    persistent, rho = job.options.errors == "ar1", PERSISTENCE[candidate]
    scaled = persistent and rho >= scaled_from
    root = variance[: len(y)] ** -0.5 if scaled else np.ones(len(y))
    # The first value is conditioned on. So is each regime's, whose whitening would mix two lines.
    used = np.arange(len(y)) >= persistent
    fitted_on = root * used
    fitted_on[spans.starts] *= rho == 0

    def whitened_by(share: float) -> Lines:
        white_y, white_x = (own - share * np.roll(own, 1, axis=-1) for own in (y, x))
        return fit_lines(white_y, white_x, share < 1, fitted_on, spans)

    lines = whitened_by(rho)
    if 0 < rho < 1:  # a short series understates its persistence, and so the slopes' errors
        higher = whitened_by(min(rho + UNDERSTATED * len(spans) / len(y), 1.0))
        lines = lines._replace(errors=np.maximum(lines.errors, higher.errors))
    line = lines.at(x, spans)
    intercept = spans.mean(y - line)
    fitted = line + spans.spread(intercept)
    parameters = _slopes(job, lines, intercept) | {"persistence": np.full(len(spans), rho)}
    residuals = np.where(fitted_on > 0, lines.residuals, y - fitted - rho * np.roll(y - fitted, 1))
    return Description(
        parameters,
        fitted,
        _log_likelihood(y, residuals, root * used, spans.whole() if scaled else spans),
        size=(len(x) + 1) * len(spans) + (1 if scaled else len(spans)) + persistent,
        r_squared=lines.explained,
        moves=line_moves(lines, _names(job), x, intercept, rho, spans),
    )


def _names(job: Job) -> list[str]:
    return [name for name, _ in job.series[1:]]


def _slopes(job: Job, lines: Lines, intercept: Floats) -> dict[str, Floats]:
    """The first slope is the estimate."""
    parameters = interval(lines.slopes[:, 0], lines.errors[:, 0], lines.freedom)
    for name, slope, error in zip(_names(job), lines.slopes.T, lines.errors.T, strict=True):
        if job.tabled:
            own = interval(slope, error, lines.freedom)
            parameters |= {key.replace("estimate", f"slope_{name}"): own[key] for key in own}
    return parameters | {"intercept": intercept, "sigma": lines.sigma}


def _log_likelihood(y: Floats, residuals: Floats, root: Floats, noises: Spans) -> float:
    """Of normal residuals whose spread is in proportion to 1 / `root`, within each of `noises`."""
    used = root > 0
    root = root / np.exp(np.log(root[used]).mean())
    counts = noises.sum(used.astype(float))
    squares = ratio(noises.sum((root * residuals) ** 2), counts)
    variance = np.maximum(squares, max(1e-12 * float(y.var()), 1e-300))
    return float(-0.5 * counts @ (np.log(2 * np.pi * variance) + squares / variance))


def change_inputs(job: Job) -> Inputs:
    y, *x = (values[1:] for values in changes_of(job))
    rest, table = _standardized(y, x)
    rest, table = np.append(np.nan, rest), np.insert(table, 0, np.nan, axis=1)
    return _inputs(rest, table, min(max(len(y) // 10, 10), 30), ("changes", len(x)))


def change_statistics(y: Array, x: Array, flavour: Hashable) -> Statistics:
    variance = _local_variance(y, jnp.atleast_2d(x))
    sums = running_products([values * variance**-0.5 for values in (*jnp.atleast_2d(x), y)])
    return Statistics.single(sums, variance)


def change_evidence(start: Products, end: Products) -> Array:
    """The prior of the slopes weighs as much as one observation, around the overall ones."""
    squares, occam = solve(end.since(start), jnp.ones(()))
    return occam - 0.5 * squares


def describe_changes(job: Job, spans: Spans, extras: Floats, candidate: int) -> Description:
    y, *regressors = np.nan_to_num(changes_of(job))
    x, root = np.array(regressors), np.append(0.0, extras[1 : len(y)] ** -0.5)
    lines = fit_lines(y, x, True, root, spans)
    parameters = _slopes(job, lines, spans.mean(y - lines.at(x, spans), root**2))
    return Description(
        parameters,
        spans.spread(parameters["estimate"]),
        _log_likelihood(y, lines.residuals, root, spans.whole()),
        size=(len(x) + 1) * len(spans) + 1,
        r_squared=lines.explained,
        moves=slope_moves(lines, _names(job))[0],
    )


def settle(job: Job) -> Job:
    """Refuse regressors whose slopes cannot be told apart."""
    if not job.further:
        return job
    if job.options.method == "nuts":
        raise FitError('method="nuts" takes one regressor. Use method="exact" for several.')
    x = np.array([standardized(values) for _, values in job.series[1:]])
    for k, name in enumerate(_names(job), start=1):
        if np.linalg.matrix_rank(x[:k], tol=1e-7 * np.sqrt(len(job.y))) < k:
            raise FitError(
                f"{name} is constant, or follows from the regressors before it, over the "
                f"{len(job.y):,} observations in common. Its slope cannot be told, so leave it out."
            )
    return job


_regression = partial(Model, paired=True, several=True, estimate="Slope", aspect="slope")
OF_CHANGES = _regression(
    change_inputs,
    change_statistics,
    change_evidence,
    describe_changes,
    basis="changes",
    settle=lambda job: settle_kinds(settle(job)),
    fits_level=False,
    alerting=Alerting(Bar(0.9), Bar(0.9), news_days=730, slack_days=60),
)
MODEL = _regression(
    inputs,
    statistics,
    evidence,
    describe,
    errors=("ar1", "independent"),
    settle=settle,
    by_basis={"changes": OF_CHANGES},
    sampler="regression",
)
