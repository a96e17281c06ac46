"""The evidence of any regime under AR(1) noise on a random walk, in constant time.

One Kalman filter runs over the whole series. A regime differs from it only in where its level
starts, which enters the filter's innovations linearly. So two backward sums, the slope and the
curvature of the later innovations' likelihood, give the evidence of any regime.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.arithmetic import power_of_two, unchecked_log
from regimewatch.models.numerics.windows import shift, totals
from regimewatch.models.runtime.device import unrolling
from regimewatch.models.traffic.cleaning import Cleaned

LOG_LEVEL_RANGE = 1.0  # the log of the width of a new level's flat prior


class Sums(NamedTuple):
    """At one boundary."""

    log_likelihood: Array  # of all the innovations before it
    score: Array  # the later innovations' slope in the level there,
    information: Array  # and their curvature
    # How much of a shift in the first level is still unabsorbed, as `memory * 2**halvings`.
    halvings: Array
    memory: Array


class Rows(NamedTuple):
    """Under a flat prior, a regime's first value places its level, and the filter goes on."""

    here: Sums
    next: Sums  # with the inverse of its `memory`
    offset: Array  # of that level from the filter's, a period later
    offset_variance: Array


def filter_rows(cleaned: Cleaned, y: Array, walks: Array) -> Rows:
    """Run the filter and its backward sums, for each row of `y` and `walks` at once."""
    variance, carried = cleaned.variance, cleaned.carried
    # Whitened, each observation after the first is the level plus independent noise. Outliers
    # are not persistent, so one adds to its successor's variance too.
    outlying = variance * (1 - cleaned.ordinary)
    spread = (variance - outlying) * (1 - carried**2) + outlying + carried**2 * shift(outlying, 1)
    seen = ~jnp.isnan(spread)
    whitened = jnp.where(seen, (y - carried * shift(y, 1)) / (1 - carried), 0.0)
    precision = jnp.where(seen, (1 - carried) ** 2 / spread, 0.0)
    walks, each = jnp.where(seen, walks, 0.0), jnp.ones(len(walks))

    def widen(doubt: Array, period: tuple[Array, Array]) -> tuple[Array, Array]:
        doubt += period[0]
        return doubt / (1 + doubt * period[1]), doubt

    doubt = jax.lax.scan(widen, variance[0] * each, (walks.T, precision), unroll=unrolling())[1].T
    kept = 1 / (1 + doubt * precision)
    level = _recur(kept, (1 - kept) * whitened, y[:, 0])
    innovation, weight = whitened - shift(level, 1, 0.0), precision * kept
    density = -0.5 * (unchecked_log(2 * jnp.pi * spread / kept) + weight * innovation**2)
    memory = totals(unchecked_log(kept)) / jnp.log(2)
    here = Sums(
        log_likelihood=totals(jnp.where(seen, density, 0.0)),
        score=_recur(kept, weight * innovation, 0 * each, reverse=True),
        information=_recur(kept**2, weight, 0 * each, reverse=True),
        halvings=jnp.floor(memory),
        memory=jnp.exp2(memory - jnp.floor(memory)),
    )
    return Rows(
        here,
        next=Sums(*(shift(values, -1, 0.0) for values in here._replace(memory=1 / here.memory))),
        offset=jnp.nan_to_num(y) - level,
        offset_variance=jnp.nan_to_num(variance) + shift(walks - doubt, -1, 0.0),
    )


def _recur(factor: Array, term: Array, start: Array, reverse: bool = False) -> Array:
    """value[t] = factor[t] * value[t - 1] + term[t], along the last axis."""

    def step(value: Array, period: tuple[Array, Array]) -> tuple[Array, Array]:
        value = period[0] * value + period[1]
        return value, value

    return jax.lax.scan(step, start, (factor.T, term.T), reverse=reverse, unroll=unrolling())[1].T


def evidence(start: Rows, end: Rows) -> Array:
    """The innovations' likelihood between the two, with the offset integrated out."""
    first, beyond = start.next, end.here
    remaining = beyond.memory * first.memory * power_of_two(beyond.halvings - first.halvings)
    score = first.score - remaining * beyond.score
    information = first.information - remaining**2 * beyond.information
    widened = 1 + start.offset_variance * information
    shifted = start.offset * (2 * score - start.offset * information)
    fit = (shifted + start.offset_variance * score**2) / widened - unchecked_log(widened)
    return beyond.log_likelihood - first.log_likelihood + fit / 2 - LOG_LEVEL_RANGE
