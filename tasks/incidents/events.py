"""What to announce about one site. Changes that happen together are one event.

A watch that does not fan out is a site of one page.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date as Date
from statistics import median_low
from typing import Literal

from regimewatch.tasks.incidents.rule import Rule
from regimewatch.tasks.incidents.state import Label, Tracked

STRAGGLERS = 3  # times the usual slack, within which a page joins a site-wide event
OUTGROWN = 5  # times the pages that an announcement spoke of, at which it is given a second


@dataclass(frozen=True)
class Event:
    """News about changes of one site."""

    kind: Literal["change", "retraction"]
    changes: Sequence[Tracked]
    pages: int  # that the site has
    likely: int = 0  # further pages that seem to have moved with these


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
        sure: list[Tracked] = []
        unsure: list[Tracked] = []
        for change in recent:
            rule = self.rules[change.watch]
            passes = rule.confirms(change, rule.last)
            if change.event_id is None and rule.wants(change):
                (sure if passes else unsure).append(change)
            elif passes:
                self._confirm(change)
        for event_id, members in sorted(self.events.items()):
            standing = [member for member in members if member.status == "confirmed"]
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
        # Among a whole site's pages, a few will always be dated weeks off.
        reach = STRAGGLERS if len(covered) >= self.quorum else 1
        return [
            change
            for change in changes
            if change.event_id is None
            and change.changepoint_id not in ids
            and change.direction == members[0].direction
            and change.earliest - (slack := reach * self.rules[change.watch].slack) <= date
            and date <= change.latest + slack
            and change.date <= (covered.get(change.watch) or change.date)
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
