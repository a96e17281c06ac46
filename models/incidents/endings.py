"""How incidents end: wholly, partly, or by never having happened. And what is part of one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from regimewatch.models.incidents.course import RECENT_WEEKS, TELLING_ERRORS, YEAR_WEEKS, Course
from regimewatch.models.incidents.onsets import OUT, SLID, STEP_WEEKS, Kind, Onset, slide
from regimewatch.models.job import Floats
from regimewatch.models.traffic.scale import SMALL_STEP

WHOLLY, PARTLY = 0.75, 1 / 3  # of the loss, regained
# Weeks after which the level that an incident left is simply the usual one, by its sign.
LONGEST = {-1: YEAR_WEEKS, 1: 6}


class Known(NamedTuple):
    """An incident that began at `at`, and showed in the observations up to `end`."""

    kind: Kind
    sign: int
    at: int
    end: int

    @classmethod
    def told(cls, course: Course, kind: Kind, sign: int, at: int, seen: int) -> "Known":
        """From how many observations had been `seen`, which late data may put far beyond it."""
        if kind == "change":
            seen = min(seen, at + STEP_WEEKS * course.week)
        elif kind == "outage" and seen > at + 1:
            out = (course.rate[at:seen] < 2 * OUT * course.origin(at, -1)) | ~course.is_open[
                at:seen
            ]
            seen = at + max(int(np.append(out, False).argmin()), 1)
        return cls(kind, sign, at, seen)

    def shown_by(self, course: Course) -> tuple[int, int]:
        """The span whose level made it an incident."""
        recent = self.end - RECENT_WEEKS * course.week if self.kind == "slide" else 0
        return max(recent, self.at), self.end

    def lapses(self, course: Course) -> int:
        """The offset from which it is followed no more."""
        return max(self.at + LONGEST[self.sign] * course.week, self.end + course.week)


class Return(NamedTuple):
    """A move back to the level before an incident."""

    at: int  # its first observation
    end: int  # of the observations that show it
    level: float


def never_happened(course: Course, known: Known) -> bool:
    """Whether the observations that showed it, as they stand now, are as usual."""
    usual = course.expected(known.at, known.sign)
    spans = known.shown_by(course), (known.at, known.at + 1)
    levels = (course.level(*span) for span in spans[: 1 + (known.kind == "outage")])
    return all(course.distance(level, usual, known.sign) < SMALL_STEP / 2 for level in levels)


def recovery(course: Course, known: Known) -> Return | None:
    """The first stretch in which the level is back, and for longer than chance would have it."""
    usual, moved = course.origin(known.at, known.sign), course.level(*known.shown_by(course))
    ratio = np.exp(-abs(course.distance(moved, usual, 1)))
    bar = usual * (1 - (1 - WHOLLY) * (1 - ratio)) ** -known.sign
    values = _capped(course, known, usual)
    if not _beyond(values, course.few, bar, known).any():
        return None
    weeks = (1, STEP_WEEKS, RECENT_WEEKS)
    lengths = [course.few] if known.kind == "outage" else [course.week * n for n in weeks]
    for length in lengths:
        # The longer it has lasted, the longer it must be over.
        span = values if length == lengths[-1] else values[: 5 * length]
        back = _beyond(span, length, bar, known)
        if length == course.week and back.any():  # one week must be back throughout, unlike a burst
            parts = sliding_window_view(_means(span, course.few), length - course.few + 1)
            back &= (known.sign * (bar - parts) >= 0).all(axis=1)
        if back.any():
            return _dated(course, known, values[: back.argmax() + length], moved, length)
    return None


def easing(course: Course, known: Known) -> Return | None:
    """The first weeks that have plainly regained a good part of a fall's worst loss."""
    length = course.week * (1 if known.kind == "outage" else RECENT_WEEKS)
    usual = course.origin(known.at, -1)
    if known.sign > 0 or min(course.size, known.lapses(course)) < known.at + length:
        return None
    values = _capped(course, known, usual)
    means = _means(values, length)
    worst = np.minimum(np.minimum.accumulate(means), course.level(*known.shown_by(course)))
    eased = (means - worst > PARTLY * (usual - worst)) & (means > worst * np.exp(2 * SMALL_STEP))
    # It holds throughout, unlike a burst. One still on its way up may yet come back wholly.
    part = length // RECENT_WEEKS or 1
    parts = sliding_window_view(_means(values, part), length - part + 1)
    eased &= parts.min(axis=1) - worst > PARTLY / 2 * (usual - worst)
    eased &= parts[:, -1] < means * np.exp(SMALL_STEP / 2)
    eased[: max(known.end - known.at - length + 1, 0)] = False
    if not eased.any():
        return None
    eased &= means > worst * np.exp(TELLING_ERRORS * course.spread(known.at, length, usual))
    if not eased.any():
        return None
    first = int(eased.argmax())
    bottom = known._replace(end=known.at + int(means[: first + 1].argmin()) + length)
    return _dated(course, bottom, values[: first + length], float(worst[first]), length)


def covers(course: Course, known: Known, ended: int | None, kind: Kind, at: int) -> bool:
    """Whether what begins at `at`, in the same direction, is another reading of `known`."""
    week = course.week
    if kind != "outage":
        last = known.end
        if known.kind == "outage":
            last = min(ended or course.size, known.end + week // 2)
        return known.at - week <= at < last
    if known.kind == "outage":  # one good period does not make two of it
        return known.at - 1 <= at < (ended or known.end + week)
    was_out = course.level(*known.shown_by(course)) < 2 * OUT * course.origin(known.at, -1)
    return was_out and known.at - week <= at < known.end


def holds(course: Course, at: int, sign: int, seen: int) -> bool:
    """Whether a step is young, or still stood when there were `seen` observations."""
    if seen <= at + STEP_WEEKS * course.week:
        return True
    lately = course.level(seen - course.week, seen)
    return course.distance(lately, course.expected(at, sign), sign) > SMALL_STEP


def undoes(course: Course, known: Known, ended: int | None, at: int) -> bool:
    """Whether a step the other way, at `at`, goes no further than back from `known`."""
    if at >= min(known.lapses(course), (ended or course.size) + 2 * course.week):
        return False
    level = course.level(at, at + STEP_WEEKS * course.week)
    return course.distance(level, course.origin(known.at, known.sign), -known.sign) < SMALL_STEP


def next_slide(
    course: Course, end: int, falls: Iterable[tuple[Known, int | None, bool]], least: float = 0
) -> Onset | None:
    """A slide that the earlier `falls`, with their ends and whether they were told, leave over.

    One that was told is expected to go on, and is news again only when it has halved again.
    """
    floor, share, goes_on = 0, max(SLID, least), False
    for known, ended, told in falls:
        if ended is None:
            floor = max(floor, known.shown_by(course)[0])
            if told and known.kind != "outage" and end < known.lapses(course):
                share, goes_on = max(share, 0.5 * (known.kind == "slide")), True
        elif ended - known.at > course.week:
            floor = max(floor, ended)
    found = slide(course, end, floor, min(share, 0.99))
    # What a fall goes on to lose unseen by the fit is a slide, even if it came in one jerk.
    return found._replace(kind="slide") if found and goes_on else found


def _capped(course: Course, known: Known, usual: float) -> Floats:
    """The rates since it began, so capped that a burst cannot stand in for the days around it."""
    span = slice(known.at, known.lapses(course))
    reach = usual * min(course.noise(known.at), 1)
    reach += TELLING_ERRORS * np.sqrt(usual / course.exposure.mean())
    values = known.sign * np.maximum(known.sign * course.rate[span], known.sign * usual - reach)
    # A closed day or a holiday takes the last ordinary day's value.
    known_days = course.is_open[span] if known.kind == "outage" else course.ordinary[span]
    capped: Floats = values[np.maximum.accumulate(np.arange(len(values)) * known_days)]
    return capped


def _means(values: Floats, length: int) -> Floats:
    sums = np.concatenate([[0.0], np.cumsum(values)])
    means: Floats = (sums[length:] - sums[:-length]) / length
    return means


def _beyond(values: Floats, length: int, bar: float, known: Known) -> NDArray[np.bool_]:
    """For each stretch that ends after the incident showed, whether it is back past the bar."""
    back = known.sign * (bar - _means(values, length)) >= 0
    back[: max(known.end - known.at - length + 1, 1)] = False
    return back


def _dated(course: Course, known: Known, values: Floats, moved: float, length: int) -> Return:
    """From where the values lie nearer to their last level than to the one that had `moved`."""
    last = values[-length:].mean()
    gain = known.sign * (
        (min(moved, 2 * last) + last) / 2 - values
    )  # a burst's tail is not its end
    first = max(known.end - known.at - length, 1)
    at, end = known.at + len(values), known.at + len(values)
    at -= 1 + int(np.cumsum(gain[first:][::-1]).argmax())
    return Return(at, end, course.level(max(at, end - length), end))
