"""How incidents begin: as a step, an outage or a slide."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import betainc

from regimewatch.models.incidents.course import (
    LONG_WEEKS,
    RECENT_WEEKS,
    USUAL_WEEKS,
    YEAR,
    Course,
    Departure,
)
from regimewatch.models.traffic.scale import KNEE, SHARE, SMALL_STEP

Kind = Literal["change", "outage", "slide"]

STEP_WEEKS = 2  # a step shows in full within these. What takes longer is a slide
HOLDS = 2 / 3  # of its size, at the end of them
OUT = 0.15  # the share of the expected, under which a period is out
OUTAGE_ODDS = 3e-4  # of an outage in any one period, a priori
HABIT = 3  # earlier runs as deep in the last months, which make one more no news
SLID = 0.25  # the share that a slide must have lost
SLIDE_WEEKS = (9, 18)  # since the level that it is measured from


class Onset(NamedTuple):
    """An incident as it first shows. Its dates are offsets."""

    kind: Kind
    at: int
    earliest: int  # with `latest`, the 90% interval
    latest: int
    end: int  # of the observations that show it
    probability: float
    before: float
    after: float


def step_chance(
    course: Course,
    at: int,
    end: int,
    sign: int,
    sure: float,
    share: float = SHARE,
) -> float:
    """The probability that a step which the fit is so `sure` of took the level `share` away."""
    end = min(end, at + STEP_WEEKS * course.week)
    expected = course.expected(at, sign)
    found = course.departure(at, (at, end), sign, expected)
    # It must hold to the end: a few odd days that are over, or a burst that fades, are no step.
    latest = course.level(max(end - course.few, at), end)
    if not course.distance(latest, expected, sign) >= max(share, found.distance * HOLDS):
        return 0.0
    return found.chance(share * (1 + 1 / (end - at)), sure)


def outages(course: Course, since: int = 0) -> Iterator[Onset]:
    """The runs of periods with next to nothing that last until `since` or later."""
    month = USUAL_WEEKS * course.week
    first = max(since - 2 * month, 0)
    places = first + np.flatnonzero(course.is_open[first:])
    rate = course.rate[places]
    # A first sieve: far under the highest of the month before.
    if not len(rate) or rate[places >= since].min(initial=np.inf) > OUT * rate.max():
        return
    sums = np.concatenate([[0.0], np.cumsum(rate)])
    order = np.arange(len(rate))
    low = rate * np.clip(order, 1, month) <= 2 * OUT * (sums[:-1] - sums[(order - month).clip(0)])
    done = 0
    for start in np.flatnonzero(low & (np.append(0.0, rate[:-1]) > rate)).tolist():
        at = int(places[start])
        if start < done or at < 2 * max(course.week, 2):
            continue
        if places[min(start + month, len(places) - 1)] < since and rate[start + month] > 0:
            continue
        expected = course.expected(at, -1, LONG_WEEKS)
        done = start + int(np.append(rate[start:] < OUT * expected, False).argmin())
        if done > start and places[done - 1] >= since:
            end = int(places[done - 1]) + 1
            if (sure := _outage_chance(course, at, end, expected)) > 0.5:
                after = course.level(at, end)
                yield Onset("outage", at, at, at, end, sure, course.origin(at, -1), after)


def _outage_chance(course: Course, at: int, end: int, expected: float) -> float:
    """Against the chance of so little from negative binomial noise, unless it is a habit."""
    run = at + np.flatnonzero(course.is_open[at:end])
    size = 1 / max(course.noise(at), 0.1) ** 2
    means = expected * course.exposure[run]
    chance = np.prod(betainc(size, course.counts[run] + 1, size / (size + means)))
    sure = OUTAGE_ODDS / (OUTAGE_ODDS + float(chance))
    if not sure > 0.5:
        return 0.0
    as_low = min(2 * (course.level(at, end) + course.least), OUT * expected)
    recent = slice(max(at - LONG_WEEKS * course.week, 0), at)
    earlier = course.rate[recent][course.is_open[recent]] <= as_low
    lengths = np.diff(np.flatnonzero(np.diff(earlier, prepend=False, append=False)))[::2]
    if len(lengths) >= HABIT and len(run) <= 2 * np.sort(lengths)[-HABIT]:
        return 0.0
    return 0.0 if _closed_again(course, at, end) or _out_last_year(course, at, end) else sure


def _closed_again(course: Course, at: int, end: int) -> bool:
    """Whether the week's quiet days are out for a second week, which begins a new pattern."""
    if course.job.period != "day" or course.cycle_factor(at, end) >= 1:
        return False
    first = int(course.days.searchsorted(course.days[at] - 7))
    out = course.rate[first - 1 : first + end - at] < OUT * course.origin(at, -1)
    return bool(out[1:].all() and not out[0])


def _out_last_year(course: Course, at: int, end: int) -> bool:
    """Whether each day was nearly out a year earlier too, by its weekday or its date."""
    if course.job.spacing is None or course.days[at] - YEAR - 2 <= course.days[0]:
        return False
    first, last = (course.days.searchsorted(course.days[at:end] - YEAR + lag) for lag in (-2, 1))
    usual = course.expected(int(first[0]), -1)
    lowest = (course.rate[a:b].min(initial=np.inf) for a, b in zip(first, last, strict=True))
    # Sparse counts have days with none in any year.
    return usual * course.exposure.mean() > KNEE and all(low < 2 * OUT * usual for low in lowest)


def slide(course: Course, end: int, floor: int = 0, share: float = SLID) -> Onset | None:
    """A fall that has built up over the months before `end`, counted from `floor` at most."""
    week = course.week
    recent = end - RECENT_WEEKS * week, end
    if (earliest := floor + RECENT_WEEKS * week) > recent[0] or end < LONG_WEEKS * week:
        return None
    needed, level = -math.log1p(-share), course.level(*recent)
    best, since = Departure(-math.inf, 1.0), 0
    for at in {max(end - weeks * week, earliest) for weeks in SLIDE_WEEKS}:
        expected = course.before(at, floor)
        chance = course.counting(level, RECENT_WEEKS * week)
        if course.distance(level, expected, -1) > max(needed, 4 * chance):
            months = course.level(max(at - (LONG_WEEKS + USUAL_WEEKS) * week, floor), at)
            expected = min(expected, months)
            found = course.departure(at, recent, -1, expected)
            holds = course.distance(course.level(end - week, end), expected, -1) > needed
            if holds and found.chance(share) > best.chance(share):
                best, since = found, at
    if best.chance(share) <= 0.5:
        return None
    first = max(since - 2 * USUAL_WEEKS * week, floor)
    at, earliest, latest, length = _ramp(course, first, end)
    before = course.settled(at, -1, course.before(at, floor))
    after = course.level(max(end - 2 * week, at), end)
    if course.distance(level, course.expected(at, -1), -1) < SMALL_STEP or not after < before:
        return None
    kind: Kind = "slide" if length > STEP_WEEKS * week else "change"
    return Onset(kind, at, earliest, latest, end, best.chance(share), before, after)


def _ramp(course: Course, first: int, end: int) -> tuple[int, int, int, int]:
    """The start, its 90% interval and the length of the falling ramp that best fits a span."""
    stride = max(course.week // 7, 1)
    time = np.arange(first, end, stride)
    # Not in logs, where a steady loss steepens as it goes, and so seems to have begun late.
    levels = np.array([course.level(at - course.few, at + course.few + 1) for at in time.tolist()])
    time, levels = time[~np.isnan(levels)], levels[~np.isnan(levels)]
    levels = levels / levels.mean() - 1
    starts = time[(time >= first + course.week) & (time <= end - course.week)]
    lengths = np.ceil(np.linspace(1, math.sqrt(end - first), 10) ** 2)
    ramps = np.clip((time - starts[:, None, None] + 1) / lengths[:, None], 0, 1)
    ramps -= ramps.mean(axis=2, keepdims=True)
    explained = np.minimum(ramps @ levels, 0) ** 2 / (np.sum(ramps**2, axis=2) + 1e-9)
    # The errors persist, so that there is about one independent value in two weeks.
    left = (levels @ levels - explained.max()) / len(levels) + 1e-6
    weight = np.exp((explained - explained.max()) / (2 * left * STEP_WEEKS * course.week / stride))
    by_start = np.cumsum(weight.sum(axis=1)) / weight.sum()
    earliest, at, latest = starts[by_start.searchsorted([0.05, 0.5, 0.95])].tolist()
    length = lengths[np.cumsum(weight.sum(axis=0)).searchsorted(weight.sum() / 2)]
    return at, earliest, latest, int(min(length, end - at))
