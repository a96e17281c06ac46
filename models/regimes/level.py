"""`level`: each regime is flat or linear, with its own noise. The two evidences are averaged.

How fine a change counts depends on the series. Where the noise is white, the priors take its scale,
and small steps are found. Where the series wanders or curves, no line is true and every bend would
be significant: the priors then take the scale of the whole series, and each observation counts for
less, which leaves the changes that stand out. A random walk has such bends too, so there a change
keeps its probability only if the steps between observations bear it out.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.job import Floats, Job
from regimewatch.models.model import Description, Inputs, Model, Statistics, one_change_in
from regimewatch.models.numerics import contrasts
from regimewatch.models.numerics.arithmetic import log_add, unchecked_log
from regimewatch.models.numerics.linear import Moments, noise_evidence, running_moments
from regimewatch.models.numerics.spans import Spans, interval, ratio, standardized
from regimewatch.models.numerics.tails import chance_evidence
from regimewatch.models.numerics.wandering import beyond_a_walk, may_be_a_walk
from regimewatch.models.numerics.windows import local_square, robust_square, running_median, shift

# A series whose slow movement dwarfs its noise counts as at least so many independent values.
FEWEST_INDEPENDENT = 130
OUTLIER_RUN = 3  # up to this many stray values in a row are outliers, not a regime
ROUNDS = 8  # of clipping: measurements can be wilder than log counts


class Rows(NamedTuple):
    sums: Moments
    scale: Array  # the variance that the priors expect of the noise


def inputs(job: Job) -> Inputs:
    """A regime may differ in level or in noise, so each way gets half the odds."""
    length = len(job.y)
    shortest = OUTLIER_RUN + 1 if length < 50 else 2 * OUTLIER_RUN
    # Scaled so that one wild value does not squeeze the others into rounding error.
    y = job.y - np.median(job.y)
    y /= np.quantile(np.abs(y), 0.9) or np.abs(y).max() or 1.0
    log_odds = one_change_in(length) - np.log(2) - chance_evidence(y)
    return Inputs(np.clip(y, -1e4, 1e4), _time(job), shortest, log_odds)


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    weight = _outlier_weights(y)
    y -= jnp.nansum(weight * y) / jnp.nansum(weight)
    y /= jnp.sqrt(jnp.nansum(weight * y**2) / jnp.nansum(weight)) + 1e-9

    length = jnp.sum(~jnp.isnan(y))
    noise, swing, wander = _variogram(y, length)
    # For AR(1) noise, wander is 1 / (1 - rho), and an observation is worth (1 - rho) / (1 + rho).
    fewest = FEWEST_INDEPENDENT * jnp.maximum(1 - 2 * noise * wander, 0.0)
    worth = jnp.clip(1 / (2 * wander - 1), fewest / length, 1.0)
    scale = noise ** jnp.clip((3.2 - swing) / 1.4, 0.0, 1.0)
    root = jnp.sqrt(worth * weight)
    rows = Rows(running_moments(worth, root, root * x, root * y), jnp.full(len(y), scale))
    return Statistics.single(rows, weight)


def evidence(start: Rows, end: Rows) -> Array:
    flat, linear = _evidences(end.sums.since(start.sums), start.scale)
    return log_add(flat, linear) - jnp.log(2.0)


def _evidences(sums: Moments, scale: Array) -> tuple[Array, Array]:
    """The mean and the rise over one sd of the regime's own time are Normal(0, noise / scale)."""
    weight = jnp.maximum(sums.cc, 1e-12)
    shrink = weight / (weight + scale)
    flat = jnp.maximum(sums.yy - shrink * sums.cy**2 / weight, 0.0)
    spread = jnp.maximum(sums.xx - sums.cx**2 / weight, 1e-12)
    rise = (sums.xy - sums.cx * sums.cy / weight) ** 2 / spread
    linear = jnp.maximum(flat - shrink * rise, 0.0)
    occam = -0.5 * unchecked_log(1 + weight / scale)
    return (
        occam + noise_evidence(sums.n, flat, scale),
        2 * occam + noise_evidence(sums.n, linear, scale),
    )


def _outlier_weights(y: Array) -> Array:
    """1, or less for a value far from its neighbours: its square then counts as 2.5 sd."""
    step = y - shift(y, 1)
    noise = jnp.fmax(local_square(step), robust_square(step, ROUNDS)) / 2 + 1e-12
    stray = (y - running_median(y, OUTLIER_RUN)) ** 2
    return jnp.minimum(2.5**2 * noise / stray, 1.0)


def _variogram(y: Array, length: Array) -> tuple[Array, Array, Array]:
    """The noise between neighbours, and how many times larger it is a few steps apart.

    That ratio comes twice: at its most, and at its least, which leaves out a weekly or yearly
    cycle. Medians keep the differences that straddle a change out of both.
    """
    far = jnp.clip(length // 6, 2, jnp.clip(length // 200, 6, 24))
    cycles = (jnp.where(length >= 4 * cycle, cycle, far) for cycle in (7, 12))
    lags = jnp.stack([1, (far + 1) // 2, far, *cycles])[:, None]
    steps = y.at[jnp.arange(len(y)) + lags].get(mode="fill", fill_value=jnp.nan) - y
    steps -= jnp.nanmedian(steps, axis=1, keepdims=True)
    noise = robust_square(steps[0], ROUNDS) / 2 + 1e-8
    squares = jnp.nan_to_num(jnp.nanmedian(steps**2, axis=1)) + noise / 10  # lest ties give 0
    ratios = jnp.maximum(squares / squares[0] - 2.5 / jnp.sqrt(length), 1.0)  # less their error
    return noise, ratios[1:3].max(), ratios[2:].min()


def describe(job: Job, spans: Spans, extras: Floats, candidate: int) -> Description:
    weight = extras[: len(job.y)]
    time = spans.centre(np.arange(len(job.y), dtype=float), weight)
    mean, centred = spans.mean(job.y, weight), spans.centre(job.y, weight)
    slope = ratio(spans.sum(weight * time * centred), spans.sum(weight * time**2))
    # A regime is shown as linear where the slope pays for its parameter, by the BIC.
    flat = spans.sum(weight * centred**2)
    linear = spans.sum(weight * (centred - spans.spread(slope) * time) ** 2)
    slope *= (flat > linear * spans.lengths ** (2 / spans.lengths)) & (spans.lengths > 2)
    fitted = spans.spread(mean) + spans.spread(slope) * time

    residuals = np.sqrt(weight) * (job.y - fitted)
    freedom = np.maximum(spans.lengths - 1 - (slope != 0), 1)
    sigma = np.sqrt(spans.sum(residuals**2) / freedom)
    rho = np.clip(spans.persistence(residuals), 0.0, 0.99)
    worth = (1 - rho) / (1 + rho)
    parameters = interval(mean, sigma / np.sqrt(worth * spans.lengths), worth * freedom)
    sides = contrasts.sides(job.y, fitted, spans)
    moves = contrasts.moves(job.y, sides, slope, sigma, spans)
    support = None
    steps = np.diff(job.y)
    if moves and may_be_a_walk(np.delete(steps, spans.starts[1:] - 1).cumsum()):
        support = [
            beyond_a_walk(job.y[first:end], at - first, len(job.y), noise=move.aspect == "noise")
            for first, at, end, move in zip(
                spans.starts, spans.ends, spans.ends[1:], moves, strict=False
            )
        ]
    return Description(
        parameters | {"slope": slope, "sigma": sigma},
        fitted,
        spans.normal_log_likelihood(residuals, 1e-12 * float(job.y.var())),
        size=2 * len(spans) + int(np.count_nonzero(slope)),
        sides=sides,
        moves=moves,
        support=support,
    )


def _time(job: Job) -> Floats:
    """Rows of the input, so that a missing value leaves a gap in a line."""
    return standardized(job.rows.astype(float))


MODEL = Model(inputs, statistics, evidence, describe, drifts=True)
