"""`counts`: each regime is a rate that may drift, seen through cycles, spikes and persistent noise.

On the scale of `traffic.scale`, less the cycles and the overall growth:

    y[t] = level[t] + u[t],   u is AR(1),   level is a random walk, drawn anew at a change.

How far the level walks is chosen by evidence: not at all for a steady site, and enough to follow
terms and fashions for a real one. A single Kalman filter runs over the whole series. A regime
differs from it only in where its level starts, which enters the filter's innovations linearly,
so two backward sums give any regime's evidence in constant time (de Jong 1991).
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.linalg.lapack import dptsv

from regimewatch.models.job import Floats, Job
from regimewatch.models.regimes.model import Description, Inputs, Statistics, one_change_in
from regimewatch.models.spans import Spans, ratio
from regimewatch.models.traffic.cadence import Cadence, lay_out
from regimewatch.models.traffic.calendar import calendar_effect
from regimewatch.models.traffic.noise import SHORTEST_DROP, estimate_noise
from regimewatch.models.traffic.scale import compress, expand
from regimewatch.models.traffic.weekdays import weekday_effect
from regimewatch.models.windows import mean_or, robust_square, shift, totals, window_mean

# The variance of the level's daily step, as a share of the noise's long-run variance.
WALKS = (1e-8, 1e-4, 5e-4, 2e-3, 8e-3, 3e-2, 1e-1)
LOG_LEVEL_RANGE = 1.0  # the log of the width of a new level's flat prior


class Rows(NamedTuple):
    # For a regime that ends here:
    log_likelihood: Array  # of all the innovations before
    score: Array  # the later innovations' slope in this period's level,
    information: Array  # and their curvature
    memory: Array  # the log of how much of a shift in the first level is still unabsorbed
    # For a regime that starts here: the same four one period on, and its first level's offset
    # from the filter's, with that offset's variance.
    next_log_likelihood: Array
    next_score: Array
    next_information: Array
    next_memory: Array
    offset: Array
    offset_variance: Array


class Cleaned(NamedTuple):
    """The series as the filter sees it, by observation."""

    y: Array
    variance: Array  # with what is added for outliers
    ordinary: Array  # the share of `variance` that is not
    gap: Array  # periods since the last observation
    carried: Array  # the correlation with the last observation's noise
    weekday: Array
    trend: Array  # the calendar and the overall growth
    walk: Array  # the variance of the level's step into this observation


def inputs(job: Job) -> Inputs:
    slots, cadence = lay_out(job)
    log_odds = one_change_in(len(slots), most=cadence.periods_per_change)
    shortest, span = cadence.dip + 1, int(slots[-1]) + 1
    return Inputs(
        compress(job.y), slots.astype(float), shortest, log_odds, SHORTEST_DROP, cadence, span
    )


def statistics(y: Array, x: Array, flavour: Cadence) -> Statistics:
    cleaned = clean(y, x, flavour)
    walks = jnp.array(WALKS)[:, None] * cleaned.walk
    each = jax.tree.map(lambda values: jnp.broadcast_to(values, walks.shape), cleaned)
    return Statistics(filter_rows(cleaned, walks), jnp.zeros(len(WALKS)), each._replace(walk=walks))


def clean(y: Array, x: Array, cadence: Cadence) -> Cleaned:
    """Take out what is no change. `x` holds each observation's period."""
    slots = jnp.nan_to_num(x, nan=len(y)).astype(int)
    grid = jnp.full(len(y), jnp.nan).at[slots].set(y, mode="drop")
    weekday = weekday_effect(grid, cadence.cycle, cadence.dip)
    calendar, calendar_variance = calendar_effect(grid - weekday, cadence.year)
    rest = grid - weekday - calendar
    noise = estimate_noise(rest, weekday + calendar, cadence)
    wide = noise.variance + noise.outlying + calendar_variance
    trend = calendar + _growth(jnp.where(noise.outlying > 0, jnp.nan, rest), cadence.spike)
    variance, wide, weekday, trend = (
        jnp.stack([noise.variance, wide, weekday, trend]).at[:, slots].get(mode="fill")
    )
    gap = x - shift(x, 1)
    rho = noise.persistence
    long_run = mean_or(variance, 1.0) * (1 + rho) / (1 - rho)
    return Cleaned(
        y - weekday - trend, wide, variance / wide, gap, rho**gap, weekday, trend, gap * long_run
    )


def _growth(y: Array, reach: int) -> Array:
    """The line that the series climbs along between its steps."""
    mean = window_mean(y, reach, reach) + 0 * y
    lag = 2 * reach + 1
    rise = mean - shift(mean, lag)
    slope = jnp.zeros(())
    width = 4 * jnp.sqrt(robust_square(y - mean) / reach) + 1e-9
    for widen in (4, 2, 1, 1):
        weight = jnp.maximum(1 - ((rise - slope) / (widen * width)) ** 2, 0.0) ** 2
        slope = jnp.nansum(weight * rise) / (jnp.nansum(weight) + lag)
    return slope / lag * jnp.arange(len(y))


def filter_rows(cleaned: Cleaned, walks: Array) -> Rows:
    """Run the filter and its backward sums, for each size of walk at once."""
    y, variance, carried = cleaned.y, cleaned.variance, cleaned.carried
    # Whitened, each observation after the first is the level plus independent noise. Outliers
    # are not persistent, so one adds to its successor's variance too.
    earlier, outlying = shift(y, 1), variance * (1 - cleaned.ordinary)
    spread = (variance - outlying) * (1 - carried**2) + outlying + carried**2 * shift(outlying, 1)
    seen = ~jnp.isnan(spread)
    whitened = jnp.where(seen, (y - carried * earlier) / (1 - carried), 0.0)
    precision = jnp.where(seen, (1 - carried) ** 2 / spread, 0.0)
    walks = jnp.nan_to_num(walks)

    def forward(state: Array, period: Array) -> tuple[Array, Array]:
        level, doubt = state[0], state[1] + period[2]
        kept = 1 / (1 + doubt * period[1])
        return jnp.stack([level + (1 - kept) * (period[0] - level), kept * doubt]), jnp.stack(
            [level, doubt]
        )

    def backward(later: Array, period: Array) -> tuple[Array, Array]:
        sums = period[:2] + period[2:] * later
        return sums, sums

    start = jnp.stack([y[0], variance[0]])[:, None] * jnp.ones(len(walks))
    periods = jnp.stack(jnp.broadcast_arrays(whitened, precision, walks)).transpose(2, 0, 1)
    level, doubt = jax.lax.scan(forward, start, periods)[1].transpose(1, 2, 0)
    kept, innovation = 1 / (1 + doubt * precision), whitened - level
    weight = precision * kept
    periods = jnp.stack([weight * innovation, weight, kept, kept**2]).transpose(2, 0, 1)
    score, information = jax.lax.scan(backward, 0 * start, periods, reverse=True)[1].transpose(
        1, 2, 0
    )
    density = -0.5 * (jnp.log(2 * jnp.pi * spread / kept) + weight * innovation**2)
    here = totals(jnp.where(seen, density, 0.0)), score, information, totals(jnp.log(kept))
    return Rows(
        *here,
        *(shift(values, -1, 0.0) for values in here),
        offset=jnp.nan_to_num(y) - shift(level, -1, 0.0),
        offset_variance=jnp.nan_to_num(variance) + shift(walks - doubt, -1, 0.0),
    )


def evidence(start: Rows, end: Rows) -> Array:
    remaining = jnp.exp(jnp.minimum(end.memory - start.next_memory, 0.0))
    score = start.next_score - remaining * end.score
    information = start.next_information - remaining**2 * end.information
    widened = 1 + start.offset_variance * information
    shifted = start.offset * (2 * score - start.offset * information)
    fit = (shifted + start.offset_variance * score**2) / widened - jnp.log(widened)
    return end.log_likelihood - start.next_log_likelihood + fit / 2 - LOG_LEVEL_RANGE


def describe(job: Job, spans: Spans, extras: Cleaned) -> Description:
    y, variance, ordinary, gap, carried, weekday, trend, walk = (
        np.asarray(values)[: len(job.y)] for values in extras
    )
    rho = float(carried[1:].max()) if len(y) > 1 else 0.0
    inflation = (1 + rho) / (1 - rho)
    level = _smooth(y, 1 / (variance * inflation), walk, spans)
    # Averaging on the compressed scale falls short of the mean, so match each regime's total.
    shape = expand(level + trend)
    fitted = shape * spans.spread(ratio(spans.sum(ordinary * job.y), spans.sum(ordinary * shape)))

    mean = spans.mean(job.y)
    expected = expand(level + trend + weekday)
    stray = job.y - expected * spans.spread(ratio(mean, spans.mean(expected)))
    dispersion = np.maximum(ratio(spans.mean(stray**2), mean), 1.0)
    # Wilson's interval for a Poisson mean, with the variance widened.
    width = 1.645**2 * dispersion * inflation / spans.lengths
    reach = np.sqrt(width * (mean + width / 4))
    first, last = fitted[spans.starts], fitted[spans.ends - 1]
    parameters = {
        "estimate": mean,
        "estimate_low": np.clip(mean + width / 2 - reach, 0.0, mean),
        "estimate_high": mean + width / 2 + reach,
        "start_level": first,
        "end_level": last,
        "dispersion": dispersion,
        "persistence": np.full(len(spans), rho),
    }
    residuals = y - level
    residuals -= rho * spans.previous(residuals)
    spread = variance * (1 - rho**2)
    log_likelihood = -0.5 * float(np.sum(np.log(2 * np.pi * spread) + residuals**2 / spread))
    return Description(parameters, fitted, log_likelihood, len(spans) + 4, (last[:-1], first[1:]))


def _smooth(y: Floats, precision: Floats, walk: Floats, spans: Spans) -> Floats:
    """The random walk's posterior mean within each regime: a tridiagonal system."""
    if len(y) == 1:
        return y
    tie = 1 / walk[1:]
    tie[spans.starts[1:] - 1] = 0.0
    diagonal = precision + np.concatenate([tie, [0.0]]) + np.concatenate([[0.0], tie])
    centred = spans.centre(y, precision)
    level: Floats = y - centred + dptsv(diagonal, -tie, precision * centred)[2]
    return level
