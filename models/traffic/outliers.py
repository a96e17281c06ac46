"""Spikes, their decay and passing dips. Each gets so wide a variance that it counts for little."""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.traffic.cadence import Cadence
from regimewatch.models.windows import last_present, neighbours, running_median, shift

OUTLYING = 3.0  # standard deviations from the level
BURST = 1.5  # the same for brief rises, which real traffic is full of,
SPIKE = 4.0  # and for a peak whose decay is followed
SLOWEST_DECAY = 0.9  # of a spike's size, in each period
SHORTEST_DROP = 3  # periods at the end of a series; fewer may be a holiday or an outage


def outlying_variance(y: Array, level: Array, variance: Array, cadence: Cadence) -> Array:
    """What to add to each period's variance. `level` is the median over `cadence.dip`."""
    # Just past a step, a centred median is still drawn to the old side. The one ahead is not.
    around = jnp.stack([level, shift(level, cadence.dip), shift(level, -cadence.dip)])
    bursts = 2 * _excess(y - jnp.nanmax(around, axis=0), BURST, variance)
    low = jnp.nanmin(around, axis=0)
    passed = _excess(low - _recovery(y, cadence), OUTLYING, variance) == 0
    dips = 4 * passed * _excess(low - y, OUTLYING, variance)
    return jnp.maximum(bursts, _spikes(y, variance, cadence)) + dips


def _spikes(y: Array, variance: Array, cadence: Cadence) -> Array:
    """A spike lasts for as long as it stays above the level before it, but must decay."""
    baseline = running_median(y, cadence.spike, stride=2 if cadence.spike > 4 else 1)
    peak = _excess(y - baseline, SPIKE, variance) > 0
    earlier = jnp.fmin(baseline, shift(baseline, cadence.spike))

    def decay(spike: Array, period: Array) -> tuple[Array, Array]:
        value, is_peak, earlier = period
        size, before = spike
        before = jnp.where((size > 0) | (is_peak == 0), before, earlier)
        raised = jnp.maximum(value - before, 0.0)
        size = jnp.where(is_peak, raised, jnp.fmin(SLOWEST_DECAY * size, raised))
        size = jnp.where(size > 0.05, size, 0.0)
        return jnp.stack([size, before]), size

    sizes = jax.lax.scan(decay, jnp.zeros(2), jnp.stack([y, peak, earlier], axis=1))[1]
    return 4 * sizes**2


def _recovery(y: Array, cadence: Cadence) -> Array:
    """How far back up each period near the end is known to have come: a dip passes only then."""
    end = last_present(y)
    last_few = jnp.nanmax(y[jnp.maximum(end - jnp.arange(SHORTEST_DROP), 0)])
    since = jnp.fmax(jnp.nanmax(neighbours(y, 0, cadence.dip), axis=0), last_few)
    return jnp.where(jnp.arange(len(y)) + cadence.dip > end, since, jnp.inf)


def _excess(distance: Array, deviations: float, variance: Array) -> Array:
    return jnp.maximum(jnp.maximum(distance, 0.0) ** 2 - deviations**2 * variance, 0.0)
