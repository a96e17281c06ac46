"""`counts`: each regime is a rate that may drift, seen through cycles, spikes and persistent noise.

On the scale of `traffic.scale`, less the cycles and the overall growth:

    y[t] = level[t] + u[t],   u is AR(1),   level is a random walk, drawn anew at a change.

How far the level walks is chosen by evidence: not at all for a steady site, and enough to follow
terms and fashions for a real one.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.linalg.lapack import dptsv
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtri

from regimewatch.models.aspects import Move
from regimewatch.models.incidents.course import SURE, Course
from regimewatch.models.job import Floats, Job
from regimewatch.models.model import (
    FEWEST_PER_CHANGE,
    Alerting,
    Bar,
    Description,
    Inputs,
    Model,
    Statistics,
    one_change_in,
    require_counts,
)
from regimewatch.models.numerics.arithmetic import unchecked_log
from regimewatch.models.numerics.spans import TAIL, Spans, ratio
from regimewatch.models.numerics.windows import mean_or, window_mean
from regimewatch.models.runtime.compiler import computed
from regimewatch.models.traffic import kalman
from regimewatch.models.traffic.cadence import DAILY, Cadence, lay_out
from regimewatch.models.traffic.cleaning import Cleaned, clean
from regimewatch.models.traffic.known import Known, known_factors, on_holidays
from regimewatch.models.traffic.outliers import SHORTEST_DROP
from regimewatch.models.traffic.scale import SMALL_STEP, compress, expand, gain, unit_of
from regimewatch.models.traffic.sparse import poisson_date


class Candidate(NamedTuple):
    """One account of what a series does between its changes."""

    grows: bool
    seasonal: bool
    walk: float  # the variance of the level's step, as a share of the noise's long-run variance
    cost: float  # minus the log prior: where a drift and a step explain as well, the step wins


CANDIDATES = (
    Candidate(False, False, 1e-8, 0.0),
    Candidate(True, False, 1e-8, 1.5),
    Candidate(True, False, 1e-4, 2.5),
    Candidate(True, True, 5e-5, 3.0),
    Candidate(True, True, 5e-4, 3.5),
    Candidate(True, True, 2e-3, 5.0),
    Candidate(True, True, 6e-3, 6.0),
    Candidate(True, True, 1.8e-2, 7.0),
    Candidate(True, True, 6e-2, 8.0),
)
GROWS, SEASONAL, WALKS, COSTS = (np.array(column) for column in zip(*CANDIDATES, strict=True))
SIZING = 4  # the candidate that sizes a step by what lasts: it looks six weeks to each side
# The odds of a step in a series that drifts; see `_favour`. All but MOST_ODDS are on the log scale.
FAST_DRIFT = 0.00025  # a variance for each period
MOST_ODDS = 0.6
LARGEST_ERROR = 0.115

evidence = kalman.evidence


def inputs(job: Job) -> Inputs:
    slots, cadence = lay_out(job)
    counts = job.y / unit_of(job.y)
    known = known_factors(job, counts, slots) if cadence.cycle == 7 else Known.none(len(slots))
    return Inputs(
        y=compress(known.divided(counts)),
        x=slots.astype(float),
        min_length=cadence.dip + 1,
        log_odds=one_change_in(len(slots), most=cadence.periods_per_change),
        min_last=SHORTEST_DROP,
        flavour=cadence,
        span=int(slots[-1]) + 1,
        found=known.new_patterns,
        aside=known,
    )


def statistics(y: Array, x: Array, flavour: Cadence) -> Statistics:
    cleaned = clean(y, x, flavour)
    walks = WALKS[:, None] * cleaned.walk
    series = cleaned.y + ~GROWS[:, None] * cleaned.growth + ~SEASONAL[:, None] * cleaned.season
    rows = kalman.filter_rows(cleaned, series, walks)
    # Every segmentation has a regime that starts at 0, so there a candidate pays for its prior.
    first = rows.next.log_likelihood.at[:, 0].add(
        COSTS * jnp.clip(150 / jnp.sum(~jnp.isnan(y)), 0.2, 1.0)
    )
    rows = rows._replace(next=rows.next._replace(log_likelihood=first))
    return Statistics(
        rows, cleaned, _favour(rows, mean_or(walks, 0.0), x, flavour) + _trifling(rows, y)
    )


def _favour(rows: kalman.Rows, drift: Array, periods: Array, cadence: Cadence) -> Array:
    """How much likelier a step is a priori, in logs, in a series that drifts.

    Real drift comes in jerks, and the larger ones are what an owner calls a change. Favour fades
    where the step would be trifling or the level is too uncertain to show one, and in a history
    too short to tell drift from seasons.
    """
    information = rows.here.information + 1e-9
    size, error = jnp.abs(rows.here.score) / information, jax.lax.rsqrt(information)
    odds = jnp.minimum((drift / FAST_DRIFT) ** 2, MOST_ODDS)[:, None]
    odds *= (
        jax.nn.sigmoid((size - jnp.maximum(SMALL_STEP, 1.6 * error)) / 0.02)
        * jnp.minimum(LARGEST_ERROR / error, 1) ** 4
    )
    years = jnp.nanmax(periods) / cadence.year if cadence.year else 0.0
    odds *= jnp.clip(years / 4, 0.5, 1.0) ** 3
    usual = 1 / jnp.clip(
        jnp.sum(~jnp.isnan(periods)), FEWEST_PER_CHANGE, cadence.periods_per_change
    )
    return unchecked_log(1 + odds / usual)


def _trifling(rows: kalman.Rows, y: Array) -> Array:
    """How much less likely a step is a priori, in logs, where little of it would last."""
    size = jnp.abs(rows.here.score[SIZING]) / (rows.here.information[SIZING] + 1e-9)
    size /= gain(window_mean(y, 14, 14)) + 1e-3
    return computed(-2.5 * jax.nn.sigmoid((SMALL_STEP - size) / 0.025))


def dating(job: Job, span: slice, dates: tuple[int, int, int]) -> tuple[int, int, int]:
    """Few counts are dated by their Poisson evidence. A holiday may be quiet for its own reason,
    so a change that seems to begin on one is dated by the first ordinary day."""
    if sparse := poisson_date(job.y[span]):
        earliest, at, latest = (span.start + date for date in sparse)
    else:
        earliest, at, latest = dates
        at += int(on_holidays(job)[at : span.stop].argmin())
    return earliest, at, max(latest, at)


def describe(job: Job, spans: Spans, extras: tuple[Cleaned, Known], candidate: int) -> Description:
    cleaned, known = extras
    y, variance, ordinary, carried, weekday, trend, growth, season, walk = (
        np.asarray(values)[: len(job.y)] for values in cleaned
    )
    unused = ~GROWS[candidate] * growth + ~SEASONAL[candidate] * season
    y, trend = y + unused, trend - unused
    rho = float(carried[1:].max(initial=0.0))
    inflation = (1 + rho) / (1 - rho)
    level = _smooth(y, 1 / (variance * inflation), WALKS[candidate] * walk, spans)
    # Averaging on the compressed scale falls short of the mean, so match each regime's total.
    smooth = expand(level + trend) + 1e-9
    scale = ratio(spans.sum(ordinary * job.y), spans.sum(ordinary * smooth * known.factor))
    fitted = smooth * spans.spread(scale)
    # A level of nearly 0 has no weekly shape to speak of. Just past a collapse, the weekday's
    # effect is still that of the level before it.
    base = np.maximum(maximum_filter1d(level + trend, 2 * DAILY.dip + 1), compress(np.ones(1)))
    weekly = (expand(base + weekday) + 1e-3) / expand(base)
    shape = weekly / weekly.mean() * known.factor

    mean = spans.mean(job.y)
    expected = expand(level + trend + weekday) * known.factor
    stray = job.y - expected * spans.spread(ratio(mean, spans.mean(expected)))
    dispersion = np.maximum(ratio(spans.mean(stray**2), mean), unit_of(job.y))
    # The score interval of a Poisson mean, with the variance widened.
    width = ndtri(TAIL) ** 2 * dispersion * inflation / spans.lengths
    reach = np.sqrt(width * (mean + width / 4))
    first, last = fitted[spans.starts], fitted[spans.ends - 1]
    moves, seasonal = [], []
    if len(spans) > 1:
        course = Course(job, shape)
        last[:-1], first[1:] = course.sides(spans)
        seasonal = [
            at
            for at, end in zip(spans.starts[1:].tolist(), spans.ends[1:].tolist(), strict=True)
            if at not in known.new_patterns and course.repeats_last_year(at, end)
        ]
        aspects = np.where(np.isin(spans.starts[1:], known.new_patterns), "pattern", "level")
        moves = list(map(Move, aspects.tolist(), last[:-1].tolist(), first[1:].tolist()))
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
    sides = last[:-1], first[1:]
    described = Description(parameters, fitted, log_likelihood, len(spans) + 4, sides)
    return described._replace(moves=moves, seasonal=seasonal, shape=shape)


def _smooth(y: Floats, precision: Floats, walk: Floats, spans: Spans) -> Floats:
    """The random walk's posterior mean within each regime: a tridiagonal system."""
    if len(y) == 1:
        return y
    tie = 1 / np.maximum(walk[1:], 1e-9 / precision[1:])  # any stiffer, and it cannot be solved
    tie[spans.starts[1:] - 1] = 0.0
    diagonal = precision + np.concatenate([tie, [0.0]]) + np.concatenate([[0.0], tie])
    centred = spans.centre(y, precision)
    level: Floats = y - centred + dptsv(diagonal, -tie, precision * centred)[2]
    return level


MODEL = Model(
    inputs,
    statistics,
    evidence,
    describe,
    # Tools that sample or model their traffic report fractions, which are counts enough.
    settle=lambda job: require_counts(job, job.y < 0),
    dating=dating,
    combine="sum",
    sampler="counts",
    sizes="relative",
    drifts=True,
    # A fall in traffic is urgent, while a rise is more often a burst that passes.
    alerting=Alerting(Bar(SURE, 3), Bar(SURE, 7), slow_evidence=False),
)
