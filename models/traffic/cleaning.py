"""Takes out of a count series what is no change, and says how noisy the rest is."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.windows import mean_or, running_sum, shift, where_seen, window_mean
from regimewatch.models.runtime.compiler import computed
from regimewatch.models.traffic.cadence import Cadence
from regimewatch.models.traffic.calendar import calendar_effect
from regimewatch.models.traffic.growth import growth_effect
from regimewatch.models.traffic.noise import estimate_noise
from regimewatch.models.traffic.scale import SPARSE, gain
from regimewatch.models.traffic.weekdays import weekday_effect


class Cleaned(NamedTuple):
    """The series as the filter sees it, by observation."""

    y: Array
    variance: Array  # with what is added for outliers
    ordinary: Array  # the share of `variance` that is not
    carried: Array  # the correlation with the last observation's noise
    weekday: Array
    trend: Array  # the calendar and the overall growth
    growth: Array  # two parts of `trend` that a candidate may do without
    season: Array
    walk: Array  # the unit of the variance of the level's step into this observation


def clean(y: Array, periods: Array, cadence: Cadence) -> Cleaned:
    """`y` is on the compressed scale, and `periods` holds each observation's place on the grid."""
    slots = jnp.nan_to_num(periods, nan=len(y)).astype(int)
    grid = jnp.full(len(y), jnp.nan).at[slots].set(y, mode="drop")
    weekday = weekday_effect(grid, cadence.cycle, cadence.dip)

    # Growth, seasons and drift multiply the count, so there is none of them while it is 0.
    response = gain(window_mean(grid, cadence.spike, cadence.spike))
    tracked = jnp.where(response > 1e-3, grid - weekday, jnp.nan)
    response /= mean_or(where_seen(response, tracked), 1.0)
    line = running_sum(response) / (26 * cadence.spike)  # in years, roughly
    # Among very few counts, growth, seasons and drift cannot be told from a step.
    is_dense = mean_or(tracked, 0.0) > SPARSE
    growth = is_dense * growth_effect(tracked, line, cadence.spike)
    calendar = calendar_effect(tracked - growth, line, cadence.year)
    events, season, calendar_variance = is_dense * jnp.minimum(response, 1.0) * jnp.stack(calendar)

    noise = estimate_noise(grid - weekday - events - season, weekday + events + season, cadence)
    wide = noise.variance + noise.outlying + calendar_variance
    rho = noise.persistence
    long_run = mean_or(where_seen(noise.variance, tracked), 1.0) * (1 + rho) / (1 - rho)
    walk = long_run * (is_dense * response**2 + 1e-4)
    by_period = noise.variance, wide, weekday, events + season + growth, growth, season, walk
    by_slot = jnp.stack(computed(by_period)).at[:, slots].get(mode="fill")
    variance, wide, weekday, trend, growth, season, walk = by_slot
    gap = jnp.maximum(periods - shift(periods, 1), 1)
    rest, carried = y - weekday - trend, jnp.exp(gap * jnp.log(rho))
    return computed(
        Cleaned(rest, wide, variance / wide, carried, weekday, trend, growth, season, gap * walk)
    )
