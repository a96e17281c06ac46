"""How much each period may stray from its level: by chance, by era, and in a spike."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.numerics.windows import (
    local_square,
    mean_or,
    robust_square,
    running_median,
    shift,
    where_seen,
    window_mean,
)
from regimewatch.models.runtime.compiler import computed
from regimewatch.models.traffic.cadence import Cadence
from regimewatch.models.traffic.outliers import OUTLYING, outlying_variance
from regimewatch.models.traffic.scale import SPARSE, gain, poisson_variance

LEAST_NOISE = 0.01  # no count is steadier than this share of itself
ERA = 28  # periods on each side from which the local noise is taken


class Noise(NamedTuple):
    variance: Array  # of ordinary periods
    outlying: Array  # added to it for spikes and dips
    persistence: Array  # the lag-one correlation


def estimate_noise(y: Array, season: Array, cadence: Cadence) -> Noise:
    """The noise in `y`, from which `season` has been taken out."""
    level = where_seen(running_median(y, cadence.dip), y)
    # The median of very small counts is 0 by chance, and their mean is blurred at a step.
    mean = window_mean(y, ERA // 2, ERA // 2)
    levels = jnp.stack([level, mean]) + season
    floor = poisson_variance(levels).max(axis=0) + LEAST_NOISE**2
    step = y - _last_seen(y)
    rough = jnp.fmax(jnp.fmax(local_square(step), robust_square(step)) / 2, floor)
    ordinary = jnp.where((y - level) ** 2 < OUTLYING**2 * 1.5 * rough, y, jnp.nan)
    step = ordinary - _last_seen(ordinary)
    step = jnp.where(step**2 < 2 * 4**2 * rough, step, jnp.nan)

    # Half a squared step measures the variance times (1 - persistence).
    share = gain(level + season) ** 2
    extra = mean_or(step**2 / 2 - floor, 0.0) / (mean_or(where_seen(share, step), 0.0) + 1e-9)
    expected = floor + jnp.maximum(extra, 0.0) * share
    short_run = expected * _era_factor(step**2 / 2 / expected)
    persistence, scale = _persistence(step / jnp.sqrt(short_run))
    fitted = jnp.sum(~jnp.isnan(y)) / cadence.cycle  # values behind each weekday factor
    scale *= 1 + (cadence.cycle > 1) / jnp.maximum(fitted - 1, 0.5)
    variance = jnp.maximum(short_run * scale, floor)
    # Against a median of 0, every count would be a burst.
    level = where_seen(jnp.where(mean < SPARSE, mean, level), y)
    variance, level = computed((variance, level))
    return Noise(variance, outlying_variance(y, level, variance, cadence), persistence)


def _last_seen(y: Array) -> Array:
    """The latest value present before each period."""
    latest = jax.lax.cummax(jnp.where(jnp.isnan(y), 0, jnp.arange(len(y))))
    return shift(y[latest], 1)


def _era_factor(squares: Array) -> Array:
    """How much noisier than expected each period is, as far as the series has eras at all."""
    overall = mean_or(squares, 1.0) + 0.01
    behind = window_mean(squares, ERA, 0, overall, strength=3.0)
    ahead = shift(window_mean(squares, 0, ERA, overall, strength=3.0), -1, 1.0)
    sides = where_seen(jnp.log(jnp.maximum(jnp.stack([behind, ahead]), 0.05) / overall), squares)
    # Chance alone gives the log of such a mean a variance of about 3 / ERA.
    trust = jnp.clip(1 - 1.5 * (3 / ERA) / (mean_or(sides.ravel() ** 2, 0.0) + 1e-9), 0.0, 1.0)
    noisier = jnp.log(jnp.maximum(jnp.maximum(behind, ahead), 0.05) / overall)
    return overall * jnp.exp(jnp.maximum(trust * noisier, noisier - 0.7))


def _persistence(steps: Array) -> tuple[Array, Array]:
    """The lag-one correlation and variance of AR(1) noise on a random walk, by Whittle's method.

    A step in the level has the spectrum of a random walk, so changes do not bias the two.
    """
    count = jnp.sum(~jnp.isnan(steps))
    power = jnp.abs(jnp.fft.rfft(jnp.nan_to_num(steps))[1:]) ** 2 / jnp.maximum(count, 1)
    frequency = np.linspace(0, np.pi, len(power) + 1)[1:]
    band = np.unique((32 * np.sqrt(frequency / np.pi) - 1e-9).astype(int), return_inverse=True)[1]
    width = np.bincount(band)
    cosine = np.bincount(band, np.cos(frequency)) / width
    power = jax.ops.segment_sum(power, band, len(width), indices_are_sorted=True) / width

    rho = np.linspace(0, 0.8, 17)[:, None, None]
    walk = np.geomspace(1e-4, 1.0, 9)[:, None]
    shape = (2 - 2 * cosine + walk) / (1 + rho**2 - 2 * rho * cosine)
    width = width / width.sum()
    innovation = (power / shape) @ width + 1e-12
    log_likelihood = -count / 2 * (jnp.log(innovation) + np.log(shape) @ width)
    weight = jax.nn.softmax(log_likelihood.ravel()).reshape(log_likelihood.shape)
    persistence = jnp.sum(weight * rho[..., 0])
    return persistence, jnp.sum(weight * innovation) / (1 - persistence**2)
