"""The yearly calendar: what most years do on the same dates.

A step that happened in one year must not show up, mirrored, in the others. So years vote by their
median, and with two years only what both did counts.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.windows import (
    last_present,
    mean_or,
    middle_values,
    robust_square,
    running_median,
    shift,
    window_mean,
)


def calendar_effect(y: Array, year: float) -> tuple[Array, Array]:
    """What the time of year adds to each period, and the variance of that for one year."""
    if not year:
        return jnp.zeros_like(y), jnp.zeros_like(y)
    month, few_days = max(round(year / 13), 1), round(year / 365)
    level = running_median(y, month, stride=max(month // 7, 1))
    events = _events(window_mean(y - level, few_days, few_days) + 0 * y, year, 4 * few_days)
    seasons = _seasons(y - events, level, year, month)
    # Holidays differ from year to year in depth, and by some days in date.
    return events + seasons, window_mean(events**2, 4 * few_days, 4 * few_days) / 4


def _events(passing: Array, year: float, run: int) -> Array:
    """Dips and peaks of less than a month that recur, such as Christmas."""
    agreed, years = _consensus(passing, year)
    # Keep what stands out from the years' disagreement, on its own days or over a longer run.
    both = jnp.stack([agreed, passing - agreed])
    agreed_by, scatter = jnp.stack([both, window_mean(both, run, run) + 0 * both], axis=1)
    chance = 2 * robust_square(scatter)[:, None] / jnp.maximum(years, 3) + 1e-12
    bar = jnp.maximum(10 / jnp.maximum(years, 2), 2.5)
    return agreed * jnp.clip((agreed_by**2 / chance).max(axis=0) / bar - 1, 0.0, 1.0)


def _seasons(y: Array, level: Array, year: float, month: int) -> Array:
    """The slow rise and fall over the year, if the years agree on one."""
    half_year, week = round(year / 2), month // 8
    rest = (window_mean(y, week, week) + level) / 2
    # Near either end, the nearest whole year stands in for the year around a date.
    middle = jnp.clip(jnp.arange(len(y)), half_year, last_present(y) - half_year + 1)
    rest += 0 * y - window_mean(rest + 0 * y, half_year, half_year - 1)[middle]
    agreed, years = _consensus(rest, year)
    voters = jnp.mean(years)
    # With two years, a sharp edge in the consensus may be one year's step.
    blurred = window_mean(window_mean(agreed, month, month), month, month)
    shape = jnp.where(voters >= 2.9, window_mean(agreed, week, week), blurred)

    rise = rest - shift(rest, month)
    reach = 1.5 * jnp.sqrt(robust_square(rise))
    rise = jnp.clip(rise, -reach, reach)
    products = rise * shift(rise, round(year))
    agreement = mean_or(products, 0.0) / (mean_or(rise**2, 0.0) + 1e-12)
    error = jnp.sqrt(month / (jnp.sum(~jnp.isnan(products)) + 1))
    least = jnp.where(voters >= 4, 0.6, 0.0)  # the median of so many years does little harm
    return shape * jnp.clip(agreement / error - 1.5, least, 1.0)


def _consensus(values: Array, year: float) -> tuple[Array, Array]:
    """For each period, the years' median on its date, and how many years there are.

    Of two middle values it takes the one nearer 0; of a single year, nothing.
    """
    periods = np.arange(len(values))
    first = np.rint(year * np.arange(np.ceil(len(values) / year))).astype(int)
    date = periods - first[np.searchsorted(first, periods, side="right") - 1]
    table = values.at[first[:, None] + np.arange(date.max() + 1)].get(mode="fill")
    years = jnp.sum(~jnp.isnan(table), axis=0)
    agreed = jnp.where(years > 1, jnp.clip(0.0, *middle_values(table)), 0.0)
    return agreed[date], years[date]
