"""`level`: each regime is flat or linear, with its own noise. The two evidences are averaged.

How fine a change counts depends on the series. Where the noise is white, the priors take its
scale, and small steps are found. Where the series wanders or curves, no line is true and every
bend would be significant: the priors then take the scale of the whole series, and each
observation counts for less, which leaves the changes that stand out.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.job import Floats, Job
from regimewatch.models.regimes.linear import Moments, noise_evidence, running_moments
from regimewatch.models.regimes.model import Description, Inputs, Statistics, one_change_in
from regimewatch.models.spans import Spans, interval, ratio, standardized
from regimewatch.models.windows import mean_or, robust_square, running_median, shift

FEWEST_INDEPENDENT = 60  # a series counts as at least this many independent observations
OUTLIER_RUN = 3  # up to this many stray values in a row are outliers, not a regime


class Rows(NamedTuple):
    sums: Moments
    scale: Array  # the variance that the priors expect of the noise


def inputs(job: Job) -> Inputs:
    length = len(job.y)
    shortest = OUTLIER_RUN + 1 if length < 50 else 2 * OUTLIER_RUN
    return Inputs(standardized(job.y), _time(job), shortest, one_change_in(length))


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    weight = _outlier_weights(y)
    y -= jnp.nansum(weight * y) / jnp.nansum(weight)
    y /= jnp.sqrt(jnp.nansum(weight * y**2) / jnp.nansum(weight)) + 1e-9

    length = jnp.sum(~jnp.isnan(y))
    noise, wander = _variogram(y, length)
    # For AR(1) noise, wander is 1 / (1 - rho), and an observation is worth (1 - rho) / (1 + rho).
    worth = jnp.clip(1 / (2 * wander - 1), FEWEST_INDEPENDENT / length, 1.0)
    scale = noise ** jnp.clip((4 - wander) / 2.5, 0.0, 1.0)
    root = jnp.sqrt(worth * weight)
    rows = Rows(running_moments(worth, root, root * x, root * y), jnp.full(len(y), scale))
    return Statistics.single(rows, weight)


def evidence(start: Rows, end: Rows) -> Array:
    flat, linear = _evidences(end.sums.since(start.sums), start.scale)
    return jnp.logaddexp(flat, linear) - jnp.log(2.0)


def _evidences(sums: Moments, scale: Array) -> tuple[Array, Array]:
    """The mean and the rise over one sd of the regime's own time are Normal(0, noise / scale)."""
    weight = jnp.maximum(sums.cc, 1e-12)
    shrink = weight / (weight + scale)
    flat = jnp.maximum(sums.yy - shrink * sums.cy**2 / weight, 0.0)
    spread = jnp.maximum(sums.xx - sums.cx**2 / weight, 1e-12)
    rise = (sums.xy - sums.cx * sums.cy / weight) ** 2 / spread
    linear = jnp.maximum(flat - shrink * rise, 0.0)
    occam = -0.5 * jnp.log1p(weight / scale)
    return (
        occam + noise_evidence(sums.count, flat, 1.0, scale),
        2 * occam + noise_evidence(sums.count, linear, 1.0, scale),
    )


def _outlier_weights(y: Array) -> Array:
    """1, or less for a value far from its neighbours: its square then counts as 2.5 sd."""
    step = y - shift(y, 1)
    local = running_median(step**2, 14, stride=2) / 0.455  # the median of a chi-squared
    noise = jnp.fmax(local, robust_square(step)) / 2 + 1e-12
    stray = (y - running_median(y, OUTLIER_RUN)) ** 2
    return jnp.minimum(2.5**2 * noise / stray, 1.0)


def _variogram(y: Array, length: Array) -> tuple[Array, Array]:
    """The noise between neighbours, and how many times larger it is some steps apart."""
    far = jnp.clip(length // 10, 2, 12)
    lags = jnp.stack([1, (far + 1) // 2, far])[:, None]
    steps = y.at[jnp.arange(len(y)) + lags].get(mode="fill", fill_value=jnp.nan) - y
    reach = 2 * jnp.sqrt(robust_square(steps))[:, None]
    drift = mean_or(jnp.clip(steps, -reach, reach), 0.0)[:, None]
    near, *apart = robust_square(steps - drift) / 2 + 1e-8
    wander = jnp.maximum(*apart) / near - 2 / jnp.sqrt(length)  # less its sampling error
    return near, jnp.maximum(wander, 1.0)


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
    return Description(
        parameters | {"slope": slope, "sigma": sigma},
        fitted,
        spans.normal_log_likelihood(residuals, 1e-12 * float(job.y.var())),
        size=2 * len(spans) + int(np.count_nonzero(slope)),
        sides=(fitted[spans.starts[1:] - 1], fitted[spans.starts[1:]]),
    )


def _time(job: Job) -> Floats:
    """Rows of the input, so that a missing value leaves a gap in a line."""
    return standardized(job.rows.astype(float))
