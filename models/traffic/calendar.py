"""The yearly calendar: what most years do on the same dates.

A step that happened in one year must not show up, mirrored, in the others. So years vote by their
median, and with two years only what both did counts.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.numerics.windows import (
    last_present,
    mean_or,
    middle_values,
    robust_square,
    running_median,
    shift,
    where_seen,
    window_mean,
)
from regimewatch.models.traffic.growth import fit_rises

TWO_YEARS, THREE_YEARS = 1.9, 2.9  # near enough


def calendar_effect(y: Array, line: Array, year: float) -> tuple[Array, Array, Array]:
    """What events add, what seasons add, and the variance of both in any one year.

    `line` is the shape of growth, which was estimated without regard to seasons.
    """
    if not year:
        return jnp.zeros_like(y), jnp.zeros_like(y), jnp.zeros_like(y)
    median = running_median(y, _month(year), stride=max(_month(year) // 7, 1))
    days = 4 * round(year / 365)
    events = _events(y - median, year, days)
    y -= events
    tilt = season = jnp.zeros_like(y)
    # The padded length settles at compile time what a series is too short for.
    if len(y) > TWO_YEARS * year:
        tilt, season = _tilt_and_wave(y, line, year)
    if len(y) > THREE_YEARS * year:
        terms = _terms(y - tilt, median - tilt, year)
        season = jnp.where(last_present(y) > THREE_YEARS * year, terms, season)
    season += tilt
    # Holidays and terms differ from year to year in depth, and by some days in date.
    edges = shift(season, days, 0.0) - shift(season, -days, 0.0)
    edges *= (jnp.arange(len(y)) >= days) & (jnp.arange(len(y)) < len(y) - days)
    return events, season, (window_mean(events**2, days, days) + edges**2) / 4


def _events(passing: Array, year: float, run: int) -> Array:
    """Dips and peaks of less than a month that recur, such as Christmas."""
    near = run // 4
    # The median first, or two chance spikes a year apart would make a holiday.
    passing = where_seen(window_mean(running_median(passing, near), near, near), passing)
    agreed, years = _consensus(passing, year)
    # Keep what stands out from the years' disagreement, on its own days or over a longer run.
    both = jnp.stack([agreed, passing - agreed])
    agreed_by, scatter = jnp.stack([both, where_seen(window_mean(both, run, run), both)], axis=1)
    chance = 2 * robust_square(scatter)[:, None] / jnp.maximum(years, 3) + 1e-12
    bar = jnp.maximum(10 / jnp.maximum(years, 2), 2.5)
    return agreed * jnp.clip((agreed_by**2 / chance).max(axis=0) / bar - 1, 0.0, 1.0)


def _terms(y: Array, median: Array, year: float) -> Array:
    """Seasons of any shape, on which three or more years can vote."""
    half_year, week = round(year / 2), _month(year) // 8
    rest = where_seen((window_mean(y, week, week) + median) / 2, y)
    # Near either end, the nearest whole year stands in for the year around a date.
    middle = jnp.clip(jnp.arange(len(y)), half_year, last_present(y) - half_year + 1)
    rest -= window_mean(rest, half_year, half_year - 1)[middle]
    agreed, years = _consensus(rest, year)
    least = jnp.where(jnp.mean(years) >= 4, 0.6, 0.0)  # the median of so many does little harm
    # One year's step still nudges the median. Blur that, and keep only the edges that stand out.
    blurred = window_mean(agreed, 5 * week, 5 * week)
    detail = window_mean(agreed, week, week) - blurred
    stands_out = window_mean(detail**2, 5 * week, 5 * week) / (robust_square(detail) + 1e-12)
    shape = blurred + detail * jnp.clip(stands_out - 1.5, 0.0, 1.0)
    return jnp.maximum(_agreement(rest, year), least) * shape


def _tilt_and_wave(y: Array, line: Array, year: float) -> tuple[Array, Array]:
    """What the growth is off by, and a smooth season: with two years, an edge may be a step."""
    angle = 2 * np.pi * np.arange(len(y)) / year * np.array([[1], [2]])
    waves, reach = jnp.vstack([np.sin(angle), np.cos(angle)]), _month(year) // 2
    blend = fit_rises(y, jnp.vstack([line, waves]), reach).blend * (
        last_present(y) > TWO_YEARS * year
    )
    trust = _agreement(where_seen(window_mean(y, reach, reach), y), year)
    return blend[0] * line, trust * (blend[1:] @ waves)


def _agreement(smooth: Array, year: float) -> Array:
    """From 0 to 1: how surely a year's monthly rises repeat those of the year before."""
    rise = smooth - shift(smooth, _month(year))
    rise -= mean_or(rise, 0.0)
    reach = 1.5 * jnp.sqrt(robust_square(rise))
    rise = jnp.clip(rise, -reach, reach)
    products = rise * shift(rise, round(year))
    correlation = mean_or(products, 0.0) / (mean_or(rise**2, 0.0) + 1e-12)
    error = jnp.sqrt(_month(year) / (jnp.sum(~jnp.isnan(products)) + 1))
    return jnp.clip(2 * (correlation / error - 1), 0.0, 1.0)


def _month(year: float) -> int:
    return max(round(year / 13), 1)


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
