"""The weekly cycle, as factors that may change slowly over the months."""

import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.windows import (
    mean_or,
    robust_square,
    running_median,
    where_seen,
    window_mean,
    window_sum,
)
from regimewatch.models.traffic.scale import gain

NEARBY_CYCLES = 6  # on each side, from which the local pattern is taken


def weekday_effect(y: Array, cycle: int, dip: int) -> Array:
    """What the day of the week adds to each period."""
    if cycle == 1:
        return jnp.zeros_like(y)

    def over_cycle(values: Array) -> Array:
        return window_mean(values, cycle // 2, (cycle - 1) // 2)

    average = over_cycle(y)
    rough = _factors(y - average, gain(average), cycle)
    level = running_median(y - rough * gain(average), dip)
    scale = where_seen(gain(level), y)

    # The moving average smeared steps and spikes into those factors: the median does not.
    rest = _tamed(y - level - rough * scale)
    rest -= over_cycle(rest)
    overall = rough + _factors(rest, scale, cycle)
    rest += (rough - overall) * scale
    chance = cycle * mean_or(rest**2, 0.0) / (jnp.nansum(scale**2) + 1e-9)
    overall *= jnp.maximum(1 - chance / (jnp.mean(overall**2) + 1e-12), 0.0)
    return overall * scale + _local_pattern(rest, cycle)


def _factors(deviation: Array, scale: Array, cycle: int) -> Array:
    """The log factor of each period's weekday, by a regression that outliers hardly move."""
    size = len(deviation)
    scale = _by_weekday(where_seen(scale, deviation), cycle)
    deviation = _by_weekday(deviation, cycle)
    factor = jnp.zeros((cycle, 1))
    for tame in (lambda rest: rest, _tamed, _tamed):
        rest = tame((deviation - factor * scale).ravel()).reshape(cycle, -1)
        factor += (jnp.nansum(rest * scale, axis=1) / (jnp.nansum(scale**2, axis=1) + 1e-9))[
            :, None
        ]
    return _by_date(jnp.broadcast_to(factor, deviation.shape), size)


def _local_pattern(rest: Array, cycle: int) -> Array:
    """What the same weekday did in nearby weeks, as far as that predicts the day itself."""
    table = _by_weekday(rest, cycle)
    own = jnp.stack([jnp.nan_to_num(table), ~jnp.isnan(table)])
    total, count = window_sum(own, NEARBY_CYCLES, NEARBY_CYCLES) - own
    others = where_seen(_by_date(total / jnp.maximum(count, NEARBY_CYCLES), len(rest)), rest)
    power = jnp.nansum(others**2) + 1e-12
    error = jnp.sqrt(mean_or(rest**2, 0.0) / power)
    return others * jnp.clip(jnp.nansum(others * rest) / power - error, 0.0, 1.0)


def _tamed(values: Array) -> Array:
    reach = 2 * jnp.sqrt(robust_square(values))
    return jnp.clip(values, -reach, reach)


def _by_weekday(values: Array, cycle: int) -> Array:
    padded = jnp.pad(values, (0, -len(values) % cycle), constant_values=jnp.nan)
    return padded.reshape(-1, cycle).T


def _by_date(table: Array, size: int) -> Array:
    return table.T.ravel()[:size]
