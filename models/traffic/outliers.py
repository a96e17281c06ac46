"""Spikes, their decay and passing dips. Each gets so wide a variance that it counts for little."""

from functools import reduce

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.windows import (
    last_present,
    neighbours,
    running_median,
    running_sum,
    shift,
)
from regimewatch.models.runtime.compiler import computed
from regimewatch.models.runtime.device import unrolling
from regimewatch.models.traffic.cadence import Cadence

OUTLYING = 3.0  # standard deviations from the level
BURST = 1.5  # the same for brief rises, which real traffic is full of,
SPIKE = 4.0  # and for a peak whose decay is followed
SLOWEST_DECAY = 0.9  # of a spike's size, in each period
SHORTEST_DROP = 3  # periods at the end of a series; fewer may be a holiday or an outage
COLLAPSE = 0.9  # a fall of 60%, which is more than a holiday brings


def outlying_variance(y: Array, level: Array, variance: Array, cadence: Cadence) -> Array:
    """What to add to each period's variance. `level` is the median over `cadence.dip`."""
    # Just past a step, a centred median is still drawn to the old side. The one ahead is not.
    around = neighbours(level, cadence.dip, cadence.dip, stride=cadence.dip)
    bursts = 2 * _excess(y - reduce(jnp.fmax, around), BURST, variance)
    low = reduce(jnp.fmin, around)
    passed = _excess(low - _recovery(y, level, cadence), OUTLYING, variance) == 0
    dips = 4 * passed * _excess(low - y, OUTLYING, variance)
    return jnp.maximum(bursts, _spikes(y, variance, cadence)) + dips


def _spikes(y: Array, variance: Array, cadence: Cadence) -> Array:
    """A spike lasts for as long as it stays above the level before it, but must decay."""
    baseline = running_median(y, cadence.spike, stride=2 if cadence.spike > 4 else 1)
    earlier = jnp.fmin(baseline, shift(baseline, cadence.spike))
    peak = _excess(y - jnp.fmax(baseline, _plateau(y, earlier, cadence)), SPIKE, variance) > 0

    def decay(spike: Array, period: Array) -> tuple[Array, Array]:
        value, is_peak, earlier = period
        size, before = spike
        before = jnp.where((size > 0) | (is_peak == 0), before, earlier)
        raised = jnp.maximum(value - before, 0.0)
        size = jnp.where(is_peak, raised, jnp.fmin(SLOWEST_DECAY * size, raised))
        size = jnp.where(size > 0.05, size, 0.0)
        return jnp.stack([size, before]), size

    periods = jnp.stack(computed([y, peak, earlier]), axis=1)
    return 4 * jax.lax.scan(decay, jnp.zeros(2), periods, unroll=unrolling())[1] ** 2


def _plateau(y: Array, earlier: Array, cadence: Cadence) -> Array:
    """The level at the end, where a rise has held there for longer than a dip. Else NaN."""
    end = last_present(y)
    last = y[end - jnp.arange(cadence.dip + 1)]
    level, before = jnp.nanmean(last[:SHORTEST_DROP]), earlier[end]
    holds = jnp.nanmin(last) - before > (level - before) / 2
    return jnp.where(holds & (jnp.arange(len(y)) + cadence.spike > end), level, jnp.nan)


def _recovery(y: Array, level: Array, cadence: Cadence) -> Array:
    """How far back up each period near the end is known to have come: a dip passes only then."""
    # The last values present, latest first: one bad day after a gap is still only one.
    seen = running_sum(~jnp.isnan(y))
    last_few = jnp.sum(seen < seen[-1] - jnp.arange(SHORTEST_DROP + 1)[:, None], axis=1)
    end = last_few[0]
    y = _without_respite(y, last_few, level[jnp.maximum(end - cadence.dip, 0)])
    best = jnp.nanmax(y[last_few[:SHORTEST_DROP]])
    since = reduce(jnp.fmax, neighbours(y, 0, cadence.dip), best)
    return jnp.where(jnp.arange(len(y)) + cadence.dip > end, since, jnp.inf)


def _without_respite(y: Array, last_few: Array, before: Array) -> Array:
    """Less the one good period, if that is all that interrupts a collapse at the end."""
    others = y.at[last_few[1 + jnp.argmax(y[last_few[1:]])]].set(jnp.nan)
    return jnp.where(jnp.nanmax(others[last_few]) < before - COLLAPSE, others, y)


def _excess(distance: Array, deviations: float, variance: Array) -> Array:
    return jnp.maximum(jnp.maximum(distance, 0.0) ** 2 - deviations**2 * variance, 0.0)
