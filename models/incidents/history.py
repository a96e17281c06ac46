"""A whole series' incidents, found in hindsight by the questions that the nights ask."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.incidents import endings, onsets
from regimewatch.models.incidents.course import (
    RECENT_WEEKS,
    SURE,
    USUAL_WEEKS,
    Course,
    size_interval,
)
from regimewatch.models.incidents.endings import Known
from regimewatch.models.incidents.onsets import STEP_WEEKS, Onset
from regimewatch.models.traffic.scale import SHARE, SMALL_STEP

COLUMNS = (
    *("kind", "direction", "start_date", "end_date", "lost", "lost_low", "lost_high"),
    *("level_before", "level_after", "size", "size_low", "size_high", "eased_date"),
)
NEARBY = 10  # earlier incidents that a new one may be a part of, which bounds the work


class _Incident(NamedTuple):
    onset: Onset
    known: Known
    ended: int | None  # the first observation after it


def history(course: Course | None, index: pd.Index, changes: Sequence[Any]) -> pd.DataFrame:
    """One row for each incident. What only deepens one is a part of it."""
    rows = [_row(course, each) for each in _incidents(course, changes)] if course else []
    table = pd.DataFrame(rows, columns=COLUMNS)
    for name in ("start_date", "end_date", "eased_date"):
        places = table[name].astype(float)
        dates = pd.Series(index.take(places.fillna(0).astype(int)))
        table[name] = dates.convert_dtypes().where(places.notna())
    return table


def _incidents(course: Course, changes: Sequence[Any]) -> list[_Incident]:
    # A last period that is out all alone may only be unfinished.
    found = [o for o in onsets.outages(course) if o.probability > SURE and o.at < course.size - 1]
    found += filter(None, (_step(course, change) for change in changes))
    waiting = sorted(found, key=lambda onset: (onset.at, onset.kind != "outage"), reverse=True)
    incidents: list[_Incident] = []
    for end in [*_sunk(course), course.size]:
        while waiting and waiting[-1].at < end:
            _add(course, incidents, waiting.pop())
        falls = [
            (i.known, i.ended if (i.ended or end) < end else None, True)
            for i in incidents[-NEARBY:]
            if i.known.sign < 0
        ]
        if (slide := endings.next_slide(course, end, falls)) and slide.probability > SURE:
            _add(course, incidents, slide)
    kept: list[_Incident] = []
    for each in sorted(incidents, key=lambda incident: incident.known.at):
        if not any(_deepens(course, each, earlier) for earlier in kept[-NEARBY:]):
            kept.append(each)
    return kept


def _sunk(course: Course) -> list[int]:
    """The ends of the weeks that are low enough, by a rough measure, to ask about a slide."""
    weeks = course.rate[: course.size // course.week * course.week].reshape(-1, course.week)
    middles = pd.Series(np.median(weeks, axis=1) + weeks.mean(axis=1).clip(max=100 * course.least))
    earlier = middles.rolling(USUAL_WEEKS, min_periods=1).mean()
    earlier = earlier.rolling(max(onsets.SLIDE_WEEKS) + USUAL_WEEKS, min_periods=1).max()
    low = middles.rolling(RECENT_WEEKS).median() < (1 - SHARE) * earlier
    ends: list[int] = (course.week * (1 + np.flatnonzero(low))).tolist()
    return ends


def _step(course: Course, change: Any) -> Onset | None:
    sign = 1 if change.right > change.left else -1
    end = min(change.at + STEP_WEEKS * course.week, course.size)
    if change.aspect != "pattern":
        ends = {min(change.at + course.week, end), end}
        chance, end = max(
            (onsets.step_chance(course, change.at, last, sign, change.probability), last)
            for last in ends
        )
        if chance < SURE:
            return None
    dates = change.at, change.earliest, change.latest, end
    before = course.left(change.at, change.left, change.right)
    return Onset("change", *dates, change.probability, before, change.right)


def _add(course: Course, incidents: list[_Incident], onset: Onset) -> None:
    known = Known(onset.kind, 1 if onset.after > onset.before else -1, onset.at, onset.end)
    for _, other, ended in incidents[-NEARBY:]:
        if other.sign == known.sign and onset.kind != "slide":
            if endings.covers(course, other, ended, onset.kind, onset.at):
                return
        elif other.sign != known.sign and endings.undoes(course, other, ended, onset.at):
            return
    moved = abs(course.distance(onset.after, onset.before, 1)) > SMALL_STEP
    back = endings.recovery(course, known) if moved else None
    incidents.append(_Incident(onset, known, back.at if back else None))


def _deepens(course: Course, later: _Incident, earlier: _Incident) -> bool:
    """A slide that goes on is one incident, while each step is worth a row."""
    lasting = later.known.at < (earlier.ended or earlier.known.lapses(course))
    return lasting and later.known.kind == earlier.known.kind == "slide"


def _row(course: Course, incident: _Incident) -> tuple[Any, ...]:
    onset, known, ended = incident
    after, end = onset.after, ended or min(course.size, known.lapses(course))
    if onset.kind == "slide":  # in hindsight, to its lowest weeks
        length = RECENT_WEEKS * course.week
        ends = [*range(known.end, end, course.week), end]
        after = float(np.nanmin([after, *(course.level(last - length, last) for last in ends)]))
    error = course.size_error(known.at, known.end - known.at, after)
    size = after / onset.before - 1 if onset.before else np.nan
    eased = None if ended else endings.easing(course, known)
    return (
        *(known.kind, "up" if known.sign > 0 else "down", known.at, ended and ended - 1),
        *course.cost(known.at, end, known.sign)[1:],
        *(onset.before, after, size, *size_interval(size, error)),
        eased.at if eased else None,
    )
