"""What to announce about one site. Changes that happen together are one event.

A watch that does not fan out is a site of one page.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date as Date
from statistics import median_low
from typing import Literal, NamedTuple

from regimewatch.models.causes.explaining import Cause
from regimewatch.models.cost.loss import Cost
from regimewatch.models.regimes import model_named
from regimewatch.tasks.incidents.rule import DRASTIC, Rule
from regimewatch.tasks.incidents.state import Label, Tracked
from regimewatch.tasks.prepare.watches import Watch

STRAGGLERS = 3  # times the usual slack, within which a page joins a site-wide event
OUTGROWN = 5  # times the pages that an announcement spoke of, at which it is given a second


class Where(NamedTuple):
    """The causes of an event in a split source. One with an empty segment is everywhere alike."""

    causes: Sequence[Cause] = ()
    rest: float | None = None  # how far all outside them moved, if that is known
    whole: float | None = None  # and the total

    @property
    def everywhere(self) -> bool:
        return any(not cause.segment for cause in self.causes)


class Sum(NamedTuple):
    """What an event in several columns of a wide table did to the sum of them all."""

    noun: str  # what a column is
    size: int
    before: float
    after: float
    cost: Cost
    is_over: bool
    where: Where


@dataclass(frozen=True)
class Event:
    """News about changes of one site."""

    kind: Literal["change", "recovery", "retraction"]  # each change has a kind of its own too
    changes: Sequence[Tracked]
    pages: int  # that the site has
    likely: int = 0  # further pages that seem to have moved with these
    earlier: Tracked | None = None  # the announced fall that these deepen, while it lasts
    left: int = 0  # in a recovery, the pages that have not recovered
    where: Where | None = None  # in a split source, whose first change then speaks for the rest
    sum: Sum | None = None
    watches: Mapping[str, Watch] = field(default_factory=dict)  # of the site, by name


class Site:
    """Confirms one site's changes, and decides which of them to announce or withdraw."""

    def __init__(self, rules: Mapping[str, Rule], known: Iterable[Tracked], as_of: Date) -> None:
        self.rules, self.as_of = rules, as_of
        self.quorum = max(3, math.ceil(0.03 * len(rules)))  # pages that make it the site's news
        self.events: dict[str, list[Tracked]] = defaultdict(list)
        for change in known:
            if change.event_id:
                self.events[change.event_id].append(change)

    def announcements(self, recent: Iterable[Tracked]) -> Iterator[Event]:
        """Confirm the recent changes that pass the bar, and yield the events that are new."""
        sure, unsure = self._sorted(recent)
        for event_id, members in sorted(self.events.items()):
            standing = [m for m in members if m.status == "confirmed" and not self._is_past(m)]
            if sure and standing and (joiners := self._joiners(standing, sure)):
                yield from self._grow(event_id, joiners, unsure)
                sure = [change for change in sure if change.event_id is None]
        while sure:
            first = min(sure, key=lambda change: change.latest - change.earliest)
            group = [first, *self._joiners([first], sure)]
            grouped = {change.changepoint_id for change in group}
            sure = [change for change in sure if change.changepoint_id not in grouped]
            if self._is_news(group):
                yield self._announce(first.changepoint_id, group, unsure)

    def recoveries(self, ended: Sequence[Tracked], eased: Sequence[Tracked]) -> Iterator[Event]:
        """Yield news of each announced event of which, since tonight, most has come back."""
        for event_id in sorted({c.event_id for c in (*ended, *eased) if c.event_id}):
            members = [m for m in self.events[event_id] if m.status == "confirmed"]
            if any(m.followed_up_on or m.acknowledged_at for m in self.events[event_id]):
                continue
            over = [m for m in members if m.recovered_on]
            partly = [m for m in members if m.recovered_on or m.eased_on]
            for back, tonight in ((over, ended), (partly, eased)):
                earlier = [m for m in back if m not in tonight]
                if 2 * len(earlier) < len(members) <= 2 * len(back):
                    event = Event("recovery", back, len(self.rules), left=len(members) - len(back))
                    yield self.with_background(event)
                    break

    def with_background(self, event: Event) -> Event:
        """The event, with the open incident that it is a part of, if its owner has heard of it."""
        roots = {change.incident_id for change in event.changes if change.deepens}
        members = (member for members in self.events.values() for member in members)
        heard = (m for m in members if m.changepoint_id in roots and not m.recovered_on)
        return replace(event, earlier=next(heard, None)) if roots else event

    def retractions(self, withdrawn: Iterable[Tracked]) -> Iterator[Event]:
        """Yield one follow-up for each event that tonight's retractions leave mostly withdrawn."""
        for event_id in sorted({change.event_id for change in withdrawn if change.event_id}):
            members = [member for member in self.events[event_id] if member.confirmed_on]
            if any(member.followed_up_on or member.acknowledged_at for member in members):
                continue
            standing = {member.watch for member in members if member.status == "confirmed"}
            told = [m for m in members if m.announced_on and m.status == "retracted"]
            if told and 2 * len(standing) < len({member.watch for member in members}):
                for member in told:
                    member.followed_up_on = self.as_of
                yield Event("retraction", told, len(self.rules))

    def _sorted(self, recent: Iterable[Tracked]) -> tuple[list[Tracked], list[Tracked]]:
        """Those to announce that pass the bar, and those that do not. Others only get confirmed."""
        sure: list[Tracked] = []
        unsure: list[Tracked] = []
        for change in recent:
            rule = self.rules[change.watch]
            passes = rule.confirms(change, rule.last)
            if change.event_id is None and rule.wants(change):
                (sure if passes else unsure).append(change)
            elif passes:
                self._confirm(change)
        return sure, unsure

    def _is_past(self, member: Tracked) -> bool:
        """An incident that recovered some time ago takes in no more pages."""
        rule = self.rules.get(member.watch)
        return bool(
            rule and member.end_date is not None and member.end_date < rule.last - rule.slack
        )

    def _is_news(self, group: Sequence[Tracked]) -> bool:
        """A few of a site's pages must wait: they are chance, or the first of many to show it."""
        if OUTGROWN * len(group) <= len(self.rules):
            group = [change for change in group if self.rules[change.watch].is_lasting(change)]
        return len(group) >= self.quorum or any(map(self._stands_alone, group))

    def _stands_alone(self, change: Tracked) -> bool:
        rule = self.rules[change.watch]
        return rule.confirms(change, rule.last, pages=len(self.rules))

    def _joiners(self, members: Sequence[Tracked], changes: Iterable[Tracked]) -> list[Tracked]:
        """Those of `changes` that are in no event, and belong with `members`."""
        date: Label = median_low(member.date for member in members)
        ids = {member.changepoint_id for member in members}
        # A page's second step belongs only if the first's announcement already took it in.
        covered = {m.watch: m.covered_through for m in members if m.missing_since is None}
        # What is a part of an incident is settled before it gets here.
        living = {m.watch for m in members if (rule := self.rules.get(m.watch)) and rule.course}
        ratio = median_low(_ratio(member) for member in members)
        sliding = 2 * sum(member.kind == "slide" for member in members) > len(members)
        until = max(member.covered_through or date for member in members) if sliding else date

        def belongs(change: Tracked) -> bool:
            slack = self.rules[change.watch].slack
            if _ratio(change) < ratio * (1 - DRASTIC) or change.kind == "outage":
                slack /= 7  # a page that collapses belongs only if it did so with the others
            elif len(covered) >= self.quorum or sliding:
                slack *= STRAGGLERS  # among a whole site's pages, a few are dated weeks off
            return bool(change.earliest - slack <= until and date <= change.latest + slack)

        return [
            change
            for change in changes
            if change.event_id is None
            and change.changepoint_id not in ids
            and change.direction == members[0].direction
            and change.date <= (covered.get(change.watch) or change.date)
            and change.watch not in living
            and belongs(change)
        ]

    def _grow(
        self, event_id: str, joiners: list[Tracked], unsure: list[Tracked]
    ) -> Iterator[Event]:
        """Late joiners send nothing, unless the event has far outgrown its one announcement."""
        members = self.events[event_id]
        announced = {member.covered_through for member in members if member.announced_on}
        nights = {member.announced_on for member in members if member.announced_on}
        told = {member.watch for member in members if member.covered_through in announced}
        pages = {change.watch for change in (*members, *joiners)}
        if len(nights) == 1 and len(pages) >= max(self.quorum, OUTGROWN * len(told)):
            yield self._announce(event_id, joiners, unsure)
        else:
            self._join(event_id, joiners, confirm=True)

    def _announce(self, event_id: str, group: list[Tracked], unsure: list[Tracked]) -> Event:
        self._join(event_id, group, confirm=True)
        for change in group:
            change.announced_on = self.as_of
        members = self.events[event_id]
        pages = {member.watch for member in members}
        likely = [change for change in self._joiners(group, unsure) if change.watch not in pages]
        self._join(event_id, likely, confirm=False)
        moved = [member for member in members if member.status == "confirmed"]
        return Event("change", moved, len(self.rules), len(likely))

    def _join(self, event_id: str, changes: list[Tracked], *, confirm: bool) -> None:
        for change in changes:
            change.event_id, change.covered_through = event_id, self.rules[change.watch].last
            if confirm:
                self._confirm(change)
        self.events[event_id] += changes

    def _confirm(self, change: Tracked) -> None:
        change.status, change.confirmed_on = "confirmed", change.confirmed_on or self.as_of


def _ratio(change: Tracked) -> float:
    """What is left of traffic. Other changes all count alike."""
    return min(1 + change.size, 1) if model_named(change.model).sizes == "relative" else 1
