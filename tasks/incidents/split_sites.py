"""What to announce about a split source, whose total, segments and pages show the same events.

An event's causes give it a footprint: the leaves that it touched, and by how much. Any change that
the footprint accounts for belongs to the event, however late it is confirmed, and others are news.
The event takes the id of the change that shows it most clearly, and ends when that one does.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date as Date
from functools import cache
from typing import Any

import numpy as np

from regimewatch.models.causes.explaining import Cause, explain
from regimewatch.models.errors import FitError
from regimewatch.models.incidents.onsets import OUT
from regimewatch.models.job import Floats, Ints
from regimewatch.models.traffic.scale import SHARE
from regimewatch.tasks.incidents.events import STRAGGLERS, Event, Site, Where
from regimewatch.tasks.incidents.rule import ODD_RUN, Rule
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.prepare.splits import Split

LIKELY = 0.5  # the probability from which a cause is named
PLAIN = 0.9  # and from which an unconfirmed change in a wider watch may lead the message
# How much of a change's size, in logs, a footprint must predict, if it began with it or later.
TOGETHER, LATER = 0.15, 0.35
NEARLY_ALL = 0.7  # of the largest loss
MINOR = 0.1  # of the whole: a smaller part must also have lasted, or be drastic
# A part is worth a message if it moves this share of the whole, or this much in a period.
_MATERIAL_FALL, _MATERIAL_RISE, _MATERIAL_OUTAGE = (0.02, 100), (0.05, 250), (0.015, 20)
_DEAD, _DEAD_LOSS = 7, 35  # a smaller one's outage is told after so many periods, and such a loss
_UNRELATED = 3  # times the move of an event's causes
_LEAST = 0.02  # what is left after a fall, as far as logs are concerned

# Each leaf's weight before an event, and the factor by which the event moved it.
Footprint = tuple[Floats, Floats]


class SplitSite(Site):
    """`causes` holds what is known of each event's, by its id, and is added to."""

    def __init__(
        self,
        rules: Mapping[str, Rule],
        known: Sequence[Tracked],
        as_of: Date,
        causes: dict[str, Sequence[Cause]],
        split: Split,
    ) -> None:
        super().__init__(rules, known, as_of)
        self.split, self.causes = split, causes
        self._footprints: dict[str, Footprint] = {}
        self._usual = cache(split.usual)
        self._whole = cache(lambda date: float(self._usual(date).sum()) + 1e-9)
        self._anchor = cache(self._find_anchor)
        self._covered = {(m.event_id, m.watch): m.covered_through for m in known}

    def announcements(self, recent: Iterable[Tracked]) -> Iterator[Event]:
        sure, unsure = self._sorted(recent)
        sure.sort(key=self._loss, reverse=True)
        for change in sure:
            if event_id := next((e for e in self.events if self._accounts_for(e, change)), None):
                self._join(event_id, [change], confirm=True)
        for change in sure:
            if change.event_id is None and self._is_worth_telling(change, sure):
                waiting = ([c for c in some if c.event_id is None] for some in (sure, unsure))
                yield self._tell(change, *waiting)

    def recoveries(self, ended: Sequence[Tracked], eased: Sequence[Tracked]) -> Iterator[Event]:
        over = {change.changepoint_id for change in ended}
        for event_id, members in sorted(self.events.items()):
            anchor = self._anchor(event_id)
            # Its end may be told only as that of a fall which it deepened.
            ends = anchor.recovered_on == self.as_of and not over.isdisjoint(
                (event_id, anchor.incident_id)
            )
            if not (ends or anchor in eased) or anchor.followed_up_on or anchor.acknowledged_at:
                continue
            back = [m for m in members if m.announced_on and (m.recovered_on or m is anchor)]
            lead = self._lead([m for m in back if m.recovered_on == self.as_of] or [anchor])
            where = Where(self.causes.get(event_id, []))
            yield self.with_background(
                self._event("recovery", lead if ends else anchor, back, where)
            )

    def with_background(self, event: Event) -> Event:
        earlier = super().with_background(replace(event, changes=event.changes[:1])).earlier
        return replace(event, earlier=earlier)

    def retractions(self, withdrawn: Iterable[Tracked]) -> Iterator[Event]:
        for change in withdrawn:
            is_anchor = change.event_id and change is self._anchor(change.event_id)
            if is_anchor and not (change.followed_up_on or change.acknowledged_at):
                members = self.events[str(change.event_id)]
                for member in members:
                    member.followed_up_on = self.as_of
                told = [m for m in members if m.announced_on and m.status == "retracted"] or [
                    change
                ]
                yield self._event("retraction", self._lead(told), told, Where())

    def _tell(self, first: Tracked, sure: list[Tracked], unsure: list[Tracked]) -> Event:
        where = self._explained(first, [*sure, *unsure])
        footprint = self._footprint(first, where.causes)
        group = [c for c in sure if c is first or self._fits(c, first, footprint)]
        largest = max(map(self._loss, group))
        major = [change for change in group if self._loss(change) >= largest / 2]
        # The total's first days may show the event plainly, and yet not pass the bar alone.
        group += [
            change
            for change in unsure
            if change.probability >= PLAIN and abs(change.size) >= 0.75 * SHARE
            if change.direction == first.direction and self._began_together(change, first)
            if change.level_before > first.level_before and self._fits(change, first, footprint)
        ]
        anchor = max(major, key=lambda change: (change.kind == "outage", abs(_log(change.size))))
        if where.everywhere:
            anchor = major[0]
        self.causes[anchor.changepoint_id] = where.causes
        self._join(anchor.changepoint_id, group, confirm=True)
        for change in group:
            change.announced_on = self.as_of
        return self._event("change", self._lead(group), group, where)

    def _explained(self, first: Tracked, others: Sequence[Tracked]) -> Where:
        """Those causes of what happened at a change's date that bear on it, or on one beside it."""
        trials, lately = self.rules[first.watch].watch.trials, first.kind == "slide"
        try:
            found = explain(self.split.table(first.date, trials, lately=lately), first.sign)
        except FitError:  # too little history
            return Where()
        causes = [cause for cause in found.causes if cause.probability >= LIKELY]
        if found.everywhere:
            causes = [Cause({}, 1.0, found.before, found.after, 1.0, "volume")]
        prints = [(cause, self._footprint(first, [cause])) for cause in causes]
        # A burst's parts pass for spikes for days, and need no change of their own to be named.
        rule = self.rules[first.watch]
        is_burst = first.sign > 0 and rule.count(first.date, rule.last) <= ODD_RUN + 1
        causes = [
            cause
            for cause, footprint in prints
            if (is_burst and cause.probability >= PLAIN)
            or any(self._fits(each, first, footprint) for each in others)
        ]
        if not self._fits(first, first, self._footprint(first, causes)):
            return Where()
        own = [c for c in causes if c.segment and c.segment == rule.watch.segment]
        if own and own[0].before > 2 * first.level_before and first.sign < 0:
            return Where()  # it was set against a burst, from before which the change counts
        is_all = bool(causes) and causes == found.causes
        # A total that moved far more than these causes did has a story of its own.
        ours = sum(abs(cause.after - cause.before) for cause in causes) or self._loss(first)
        if trials is None and abs(found.after - found.before) > _UNRELATED * ours:
            return Where(causes)
        whole = found.after / found.before - 1 if found.before and self.split.adds_up else None
        return Where(causes, found.rest if is_all else None, whole)

    def _accounts_for(self, event_id: str, change: Tracked) -> bool:
        anchor = self._anchor(event_id)
        rule = self.rules.get(anchor.watch)
        if rule is None or anchor.status != "confirmed":
            return False
        if not rule.is_recent(anchor.return_date or anchor.covered_through, 3):
            return False
        if event_id not in self._footprints:
            self._footprints[event_id] = self._footprint(anchor, self.causes.get(event_id, []))
        if change.direction != anchor.direction:
            return self._undoes(change, anchor, self._footprints[event_id])
        # A watch's second step belongs only if the announcement already took it in.
        if change.date > (self._covered.get((event_id, change.watch)) or change.date):
            return False
        return self._fits(change, anchor, self._footprints[event_id])

    def _fits(self, change: Tracked, anchor: Tracked, footprint: Footprint) -> bool:
        """Whether a change is near enough in time, and no larger than the footprint can explain."""
        if change.direction != anchor.direction:
            return False
        if self._began_together(change, anchor):
            return self._explained_share(change, footprint) >= TOGETHER
        slack = STRAGGLERS * self.rules[change.watch].slack
        over = anchor.end_date is not None and change.earliest > anchor.end_date
        sliding = "slide" in (change.kind, anchor.kind)
        first, last = anchor.earliest, anchor.covered_through or self.rules[change.watch].last
        near = change.earliest - slack <= (last if sliding else anchor.latest)
        near &= change.kind == "slide" or first <= change.latest + slack
        if over or not near or change.kind == "outage":
            return False
        return self._explained_share(change, footprint) >= LATER

    def _undoes(self, change: Tracked, anchor: Tracked, footprint: Footprint) -> bool:
        """Whether it is a part's return, whose first move was never confirmed."""
        rule = self.rules[change.watch]
        if rule.course is None or not anchor.start_date < change.date:
            return False
        if anchor.return_date is not None and change.earliest > anchor.return_date + rule.slack:
            return False
        usual = rule.course.before(rule.place(anchor.start_date))
        beyond = rule.course.distance(change.level_after, usual, change.sign)
        return bool(
            beyond < max(SHARE, abs(_log(change.size)) / 4)
            and -self._explained_share(change, footprint) >= LATER
        )

    def _began_together(self, change: Tracked, other: Tracked) -> bool:
        slack = self.rules[change.watch].slack / 7
        return bool(
            change.earliest - slack <= other.latest and other.earliest <= change.latest + slack
        )

    def _footprint(self, anchor: Tracked, causes: Sequence[Cause]) -> Footprint:
        weights = self._usual(anchor.date)
        factors = np.ones(len(weights))
        if not causes or any(cause.effect == "mix" for cause in causes):
            factors[self._leaves(anchor)] = 1 + anchor.size
        else:
            for cause in reversed(causes):
                factors[self.split.inside(cause.segment)] = cause.after / max(cause.before, 1e-9)
        return weights + 1e-9, factors

    def _explained_share(self, change: Tracked, footprint: Footprint) -> float:
        weights, factors = (each[self._leaves(change)] for each in footprint)
        predicted = weights @ factors / weights.sum() if len(weights) else 1
        return _log(predicted - 1) / (_log(change.size) or math.inf)

    def _is_worth_telling(self, change: Tracked, sure: Sequence[Tracked]) -> bool:
        """The smaller a part, the more of them there are, and the surer it must be."""
        rule = self.rules[change.watch]
        if not rule.watch.segment:
            return True
        share = float(self._usual(change.date)[self._leaves(change)].sum()) / self._whole(
            change.date
        )
        if not self._is_material(change):
            return False
        if share < MINOR and not rule.is_lasting(change):
            return False
        rivals = min(len(self.rules), math.ceil(2 * len(self.split.dimensions) / max(share, 1e-9)))
        if rule.confirms(change, rule.last, pages=rivals):
            return True
        # Parts that overlap prove nothing about each other.
        inside = self.split.inside(rule.watch.segment)
        alike = (c for c in sure if c.event_id is None and c.direction == change.direction)
        apart = (c for c in alike if not inside[self._leaves(c)].any())
        return sum(self._began_together(other, change) for other in apart) >= self.quorum

    def _is_material(self, change: Tracked) -> bool:
        rule, loss = self.rules[change.watch], self._loss(change)
        part, amount = _MATERIAL_RISE if change.sign > 0 else _MATERIAL_FALL
        if change.kind == "outage":
            part, amount = _MATERIAL_OUTAGE
            lasted = rule.count(change.date, rule.last)
            if lasted >= _DEAD and lasted * loss >= _DEAD_LOSS and _is_still_out(rule, change):
                return True
        return loss >= min(part * self._whole(change.date), amount)

    def _event(self, kind: Any, lead: Tracked, members: Sequence[Tracked], where: Where) -> Event:
        changes = [lead, *(member for member in members if member is not lead)]
        return Event(kind, changes, len(self.rules), where=where)

    def _find_anchor(self, event_id: str) -> Tracked:
        members = self.events[event_id]
        return next((m for m in members if m.changepoint_id == event_id), members[0])

    def _lead(self, changes: Sequence[Tracked]) -> Tracked:
        """Of those that hold nearly all of the loss, the widest."""
        largest = max(map(self._loss, changes))
        return max((c for c in changes if self._loss(c) >= NEARLY_ALL * largest), key=self._volume)

    def _volume(self, change: Tracked) -> float:
        """What the watch had in a period before the change: for a ratio, its successes."""
        rule = self.rules.get(change.watch)
        if rule is None or rule.fit.job.x is None:
            return change.level_before
        return change.level_before * float(
            rule.fit.job.x[: rule.place(change.date) + 1][-28:].mean()
        )

    def _loss(self, change: Tracked) -> float:
        if not change.level_before:
            return change.level_after
        return self._volume(change) * abs(change.size)

    def _leaves(self, change: Tracked) -> Ints:
        return self.split.parts[self.rules[change.watch].watch.series].leaves


def _is_still_out(rule: Rule, change: Tracked) -> bool:
    course = rule.course
    return bool(course and course.level(course.size - 3, course.size) < OUT * change.level_before)


def _log(size: float) -> float:
    return math.log(min(max(1 + size, _LEAST), 1 / _LEAST))
