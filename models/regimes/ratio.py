"""`ratio`: successes out of trials, such as a conversion or click-through rate.

Each period's successes are restated as they would be out of the usual number of trials, and those
are fitted as `counts` are: with extra dispersion, weekdays, spikes and drift, by the same compiled
programs. Levels and costs are then taken from the successes and trials themselves.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import betaincinv

from regimewatch.models.errors import FitError
from regimewatch.models.incidents.course import Course
from regimewatch.models.job import Floats, Ints, Job, first_value
from regimewatch.models.model import Description
from regimewatch.models.numerics.spans import TAIL, Spans, ratio
from regimewatch.models.regimes import counts
from regimewatch.models.traffic.cadence import lay_out
from regimewatch.models.traffic.scale import unit_of

POOLED = 14  # usual periods' worth of trials on each side, from which the local ratio is taken
EXTRA_NOISE = 0.1  # a share of the ratio, which no number of trials averages away
# The fit learns by itself of an era of so many periods with fewer trials, down to this many times
# fewer and to so many successes. Drawn in, its noise would persist, and pass for steps.
ERA, NOISIER, PLENTY = 57, 6.0, 20


def settle(job: Job) -> Job:
    """A period without trials has no ratio, and is left out."""
    assert job.x is not None
    for label, values in job.series:
        if (values < 0).any():
            wrong = first_value(job.index, values, values < 0)
            raise FitError(f"The ratio model needs counts, but {label} is {wrong}.")
    successes, trials = job.labels
    # One day may have more key events than sessions, but a whole series is the wrong way round.
    if job.y.sum() > job.x.sum() and unit_of(job.y) == 1:
        raise FitError(
            f"{successes} adds up to more than {trials}. The ratio model takes the successes "
            "first, and the trials second."
        )
    kept = job.x > 0
    if kept.sum() < 3:
        raise FitError(f"The ratio model needs 3 periods in which {trials} is above 0.")
    if kept.all():
        return job
    breaks = job.options.breaks and tuple(int(kept[:at].sum()) for at in job.options.breaks)
    return replace(
        job,
        index=job.index[kept],
        rows=job.rows[kept],
        y=job.y[kept],
        x=job.x[kept],
        options=replace(job.options, breaks=breaks and tuple(sorted({*breaks} - {0, kept.sum()}))),
        notes=(*job.notes, f"Periods with no {trials} are left out: {np.sum(~kept):,}."),
    )


def telling_trials(job: Job) -> Floats:
    """The trials, less those of their passing swings that the successes do not follow.

    Impressions on a far page of results come and go without a click, and only blur the ratio.
    """
    assert job.x is not None
    slots, cadence = lay_out(job)
    if len(slots) < 8 * cadence.cycle:
        return job.x
    own, swings = (_swings(np.log(each + 1), slots % cadence.cycle) for each in (job.y, job.x))
    usual = 1.5 * np.median(np.abs(swings)) + 1e-9
    # A large fall may be the start of a lasting one, so it counts in full.
    swings *= swings > -3 * usual
    tamed = swings.clip(max=3 * usual)
    followed = np.clip(own @ tamed / (swings @ tamed + 1e-12), 0, 1)
    return np.asarray(job.x * np.exp((followed - 1) * swings))


def _swings(logs: Floats, weekday: Ints) -> Floats:
    """Against the weekday, and the median of the days around."""
    for size in (15, 7):
        stray = logs - median_filter(logs, size, mode="mirror")
        logs = logs - (np.bincount(weekday, stray) / np.bincount(weekday).clip(1))[weekday]
    return np.asarray(logs - median_filter(logs, size, mode="mirror"))


def restated(job: Job) -> Job:
    """The successes out of the usual number of trials.

    A period with few trials is drawn towards the ratio around it, until it is no noisier than
    those beside it. So a fall in the trials is no change, and neither is an outage of both.
    """
    assert job.x is not None
    y, x, usual, unit = job.y, telling_trials(job), np.median(job.x), unit_of(job.y)
    successes, trials = (np.r_[0, np.cumsum(each)] for each in (y, x))
    first = trials.searchsorted(trials[:-1] - POOLED * usual, "right").clip(1) - 1
    last = trials.searchsorted(trials[1:] + POOLED * usual).clip(max=len(y))
    local = (successes[last] - successes[first]) / (trials[last] - trials[first])
    least = np.maximum(usual / NOISIER, PLENTY * unit / (local + 1e-12))
    around = median_filter(x, ERA, mode="mirror").clip(least, usual)
    usual_noise, noise = (unit / (local * n + 1e-12) + EXTRA_NOISE**2 for n in (around, x))
    values = usual * (local + np.sqrt(np.minimum(usual_noise / noise, 1)) * (y / x - local))
    if unit == 1:  # whole numbers again, with the same running sum
        values = np.diff(np.rint(np.cumsum(values)), prepend=0)
    return replace(job, y=values.clip(0), x=None)


def describe(job: Job, spans: Spans, extras: Any, candidate: int) -> Description:
    assert job.x is not None
    as_counts, usual = counts.describe(restated(job), spans, extras, candidate), np.median(job.x)
    assert as_counts.shape is not None
    shape, own = as_counts.shape * telling_trials(job), as_counts.parameters
    first, last = own["start_level"] / usual, own["end_level"] / usual
    if len(spans) > 1:
        last[:-1], first[1:] = Course(job, shape).sides(spans)
    moves = [
        move._replace(before=float(before), after=float(after))
        for move, before, after in zip(as_counts.moves or (), last, first[1:], strict=False)
    ]

    successes, trials = spans.sum(job.y), spans.sum(job.x)
    estimate = successes / trials
    stray = job.y - shape * spans.spread(ratio(successes, spans.sum(shape)))
    failing = np.where(estimate < 1, 1 - estimate, 1)
    dispersion = np.maximum(ratio(spans.sum(stray**2), successes * failing), unit_of(job.y))
    # Jeffreys' interval, for as many independent trials as these are worth.
    worth = (1 - own["persistence"]) / (1 + own["persistence"]) / dispersion
    room = np.where(estimate > 1, 1000 * estimate, 1)  # an amount for each trial has no ceiling
    hits, misses = successes * worth + 0.5, (room * trials - successes) * worth + 0.5
    parameters = {
        "estimate": estimate,
        "estimate_low": np.minimum(room * betaincinv(hits, misses, TAIL), estimate),
        "estimate_high": np.maximum(room * betaincinv(hits, misses, 1 - TAIL), estimate),
        "start_level": first,
        "end_level": last,
        "dispersion": dispersion,
        "persistence": own["persistence"],
    }
    return as_counts._replace(
        parameters=parameters,
        fitted=as_counts.fitted / usual,
        sides=(last[:-1], first[1:]),
        moves=moves,
        shape=shape,
    )


MODEL = replace(
    counts.MODEL,
    inputs=lambda job: counts.inputs(restated(job)),
    describe=describe,
    paired=True,
    settle=settle,
    sampler=None,
    estimate="Ratio",
    fits_level=False,
    is_ratio=True,
)
