"""The lives of one watch's incidents: each begins, may deepen or ease, and may recover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from regimewatch.models.fit import Change
from regimewatch.models.incidents import endings, onsets
from regimewatch.models.incidents.course import Course
from regimewatch.models.incidents.endings import Known
from regimewatch.models.incidents.onsets import STEP_WEEKS, Onset
from regimewatch.models.traffic.scale import SHARE
from regimewatch.tasks.incidents.state import Tracked, identifier
from regimewatch.tasks.incidents.tracking import Tracker


@dataclass
class Turns:
    """What tonight's data did to incidents that were open."""

    ended: list[Tracked] = field(default_factory=list)
    eased: list[Tracked] = field(default_factory=list)
    withdrawn: list[Tracked] = field(default_factory=list)


def abandon(known: Sequence[Tracked]) -> None:
    """Under a model without incidents, nothing could end the open ones. They become plain changes,
    which `Lives` takes up again if the watch returns to traffic."""
    living = {c.changepoint_id for c in known if c.end_date is None and c.status != "retracted"}
    for change in known:
        if change.incident_id and not living.isdisjoint(
            (change.changepoint_id, change.incident_id)
        ):
            change.incident_id = None


class Lives:
    """A tracked change becomes an incident when it is confirmed. From then on the data decides
    its fate, and not the fit, which forgets a fall that has passed."""

    def __init__(self, tracker: Tracker, course: Course, ends_whole: bool = True) -> None:
        self.tracker, self.rule, self.course = tracker, tracker.rule, course
        self.fresh = self.rule.count(self.rule.index[0], tracker.previous)  # the first new offset
        self.last_start = course.size - (1 if ends_whole else 2)  # of an outage
        standing = (c for c in tracker.known if c.incident_id and c.status != "retracted")
        self.incidents = sorted(standing, key=attrgetter("start_date"))

    def follow(self, turns: Turns) -> None:
        """Carry the open incidents over the night, and add to `turns` what is news of them."""
        for change in self.tracker.known:
            # Confirmed by an earlier release, or under another model.
            if change.status == "confirmed" and not change.incident_id:
                self.open(change)
        # What the last night could have seen is no news, or after a baseline none at all.
        seen = self.fresh - (0 if self.tracker.baseline else 2 * self.course.week)
        own = Turns()
        for change in list(self.incidents):
            self._follow(change, own, seen)
        turns.ended += filter(self._ends_aloud, own.ended)
        turns.eased += own.eased
        turns.withdrawn += own.withdrawn

    def candidates(self, steps: Sequence[Tracked]) -> list[Tracked]:
        """Those of the fit's recent `steps` that no incident accounts for, outages, and a slide."""
        if self.tracker.baseline:
            self._seed(steps)
        found = list(self._outages())
        for step in steps:
            # A collapse is a step too, and of two quick steps the first takes in the second.
            near = (
                s for s in found if s.sign == step.sign and s.date > step.date - 2 * self.rule.slack
            )
            if step.status != "baseline" and self._is_own_news(step):
                found += [] if any(map(self._passes, near)) else [step]
        return found if any(map(self._passes, found)) else found + self._slides()

    def open(self, change: Tracked, through: int | None = None) -> None:
        """Make an incident of a change, or a part of the open fall that it deepens."""
        course, at = self.course, self.rule.place(change.date)
        if not any(change is other for other in self.tracker.known):
            self.tracker.known.append(change)
        shown = self.rule.last if through is None else self.rule.index[through - 1]
        change.start_date, change.covered_through = change.date, change.covered_through or shown
        earlier = [
            other.incident_id
            for other in self.incidents
            if other.direction == change.direction == "down" and self._is_open(other)
            if "outage" not in (other.kind, change.kind) and other.start_date < change.date
        ]
        change.incident_id = earlier[-1] if earlier else change.changepoint_id
        self.incidents.append(change)
        if at < course.size:
            known = self._known(change)
            span = known.shown_by(course)
            change.size_error = course.size_error(at, span[1] - at, change.level_after)
            change.cycle_factor = course.cycle_factor(*span)
            change.last_year = course.same_weeks_last_year(at, span)
            change.holiday = None if change.kind == "slide" else course.holiday(*span)
            self._follow(change, Turns(), seen=0)

    def _follow(self, change: Tracked, turns: Turns, seen: int) -> None:
        course = self.course
        if change.end_date is not None and not self.rule.is_recent(change.end_date):
            return
        known = self._known(change)
        if not (change.moves_level and 0 < known.at < known.end and self._is_followed(known)):
            return
        if endings.never_happened(course, known):
            change.status, change.retracted_on = "retracted", self.tracker.as_of
            self.incidents.remove(change)
            turns.withdrawn += [] if self.tracker.baseline else [change]
            return
        if change.end_date is not None:
            return
        back = endings.recovery(course, known)
        if back:
            change.end_date, change.recovered_on = self.rule.index[back.at - 1], self.tracker.as_of
            turns.ended += [change] if back.end > seen else []
        elif self._may_ease(change) and (back := endings.easing(course, known)):
            change.eased_on = self.tracker.as_of
            turns.eased += [change] if back.end > seen else []
        if back:
            change.return_date, change.return_level = self.rule.index[back.at], back.level
        # A cost takes as long as a fit, so a replay finds it only for a message.
        if back or change.lost is None or self.tracker.state.is_stored:
            self._cost(change)
            if change.deepens and change.kind == "slide":  # which is told as one with its start
                self._cost(self._parts(change)[0])

    def _cost(self, change: Tracked) -> None:
        at = self.rule.place(change.start_date)
        cost = self.course.cost(at, self._end(change) or self.course.size, change.sign)
        change.lost, change.lost_low, change.lost_high = cost.lost, cost.low, cost.high
        if self.tracker.state.is_stored and not change.deepens:
            dates = self.rule.index[at : at + len(cost.expected)]
            self.tracker.state.expected[change.changepoint_id] = dates, cost.expected

    def _parts(self, change: Tracked) -> list[Tracked]:
        return [other for other in self.incidents if other.incident_id == change.incident_id]

    def _ends_aloud(self, change: Tracked) -> bool:
        """The end of what deepened a fall is that fall's partial recovery, if it is no more."""
        parts = self._parts(change)
        if not change.deepens or not parts[0].event_id or parts[0] is change:
            return True
        is_whole = (change.return_level or 0) > (1 - SHARE) * parts[0].level_before
        return not (is_whole or parts[0].recovered_on or any(part.eased_on for part in parts))

    def _may_ease(self, change: Tracked) -> bool:
        """An incident partly recovers once: when its latest part eases, or ends."""
        parts = self._parts(change)
        return change is parts[-1] and not any(part.eased_on for part in parts)

    def _seed(self, steps: Sequence[Tracked]) -> None:
        """On a baseline night, open in silence what the last night's data already showed."""
        course, fresh = self.course, self.fresh
        for change in steps:  # one that was pending under other rules is no news now
            if change.status == "provisional" and self.rule.confirms(change, self.tracker.previous):
                change.status = "baseline"
        past = onsets.outages(course, max(fresh - course.week, 0))
        found = [self._read(onset) for onset in past if onset.at < fresh - 2]
        found += [
            change
            for change in self.tracker.known
            if change.status == "baseline" and not change.incident_id
            if self.rule.is_recent(change.date)
        ]
        for change in found:
            if not self._is_covered(change) and self.rule.confirms(change, self.tracker.previous):
                self._open_unheard(change)
        for change in filter(self._passes, self._slides(fresh)):
            self._open_unheard(change)

    def _open_unheard(self, change: Tracked) -> None:
        """It stops short of the last week, so that it hides no step that is too young to judge."""
        change.status = "baseline"
        shown = max(self.fresh - self.course.week, self.rule.place(change.date) + self.course.few)
        self.open(change, min(shown, self.fresh))

    def _outages(self) -> Iterator[Tracked]:
        if self.fresh == self.course.size and self.tracker.baseline:
            return
        for onset in onsets.outages(self.course, min(self.fresh, self.course.size) - 1):
            if onset.at <= self.last_start and not self._is_covered(change := self._read(onset)):
                yield change

    def _slides(self, end: int | None = None) -> list[Tracked]:
        """Only what has been lost since the last incident counts."""
        if end is None and self.fresh == self.course.size and self.tracker.baseline:
            return []
        falls = (
            (self._known(c), self._end(c), bool(c.event_id))
            for c in self.incidents
            if c.direction == "down"
        )
        least = self.rule.watch.settings.min_size
        onset = endings.next_slide(self.course, end or self.course.size, falls, least)
        return [self._read(onset)] if onset else []

    def _is_own_news(self, step: Tracked) -> bool:
        if step.incident_id:  # it was too small to announce, and may have grown
            return step.event_id is None and step.end_date is None
        at = self.rule.place(step.date)
        undone = [
            other
            for other in self.incidents
            if other.direction != step.direction and other.start_date < step.date
            if endings.undoes(self.course, self._known(other), self._end(other), at)
        ]
        if step.aspect == "pattern":
            return True
        if not (undone or self._is_covered(step)):
            # What the fit finds late is news only if it held until last night, and a further
            # fall only if it is plainly further.
            deepens = step.sign < 0 and any(map(self._is_fresh_fall, self.incidents))
            if deepens and not self.rule.confirms(step, self.rule.last, share=onsets.SLID):
                return False
            return endings.holds(self.course, at, step.sign, self.fresh)
        if not undone or self.course.size - at > STEP_WEEKS * self.course.week:
            step.status = "baseline"
        return False

    def _is_covered(self, change: Tracked) -> bool:
        """Whether it is another reading of an incident that is known."""
        at = self.rule.place(change.date)
        return any(
            endings.covers(self.course, self._known(other), self._end(other), change.kind, at)
            for other in self.incidents
            if other.direction == change.direction and other.aspect != "pattern"
        )

    def _is_open(self, change: Tracked) -> bool:
        return change.end_date is None and self._is_followed(self._known(change))

    def _is_followed(self, known: Known) -> bool:
        return self.fresh <= known.lapses(self.course)

    def _is_fresh_fall(self, change: Tracked) -> bool:
        is_told = change.event_id is not None and change.kind != "outage" and change.sign < 0
        return (
            is_told and change.end_date is None and self.rule.is_recent(change.covered_through, 2)
        )

    def _passes(self, change: Tracked) -> bool:
        return not change.incident_id and self.rule.confirms(change, self.rule.last)

    def _end(self, change: Tracked) -> int | None:
        return None if change.end_date is None else self.rule.place(change.end_date) + 1

    def _known(self, change: Tracked) -> Known:
        rule = self.rule
        end = min(rule.place(change.covered_through) + 1, self.course.size)
        return Known.told(self.course, change.kind, change.sign, rule.place(change.start_date), end)

    def _read(self, onset: Onset) -> Tracked:
        """It is kept only if it is confirmed, since each night finds it anew."""
        sure, levels = (onset.probability,) * 2, (onset.before, onset.after) * 2
        change = self.tracker.read(Change(onset.at, onset.earliest, onset.latest, *sure, *levels))
        change.kind = onset.kind
        change.changepoint_id = identifier(
            change.watch, onset.kind, change.date, len(self.tracker.known)
        )
        return change
