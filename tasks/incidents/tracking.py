"""One watch's changes from night to night: identity, baselines and retraction."""

from dataclasses import replace
from datetime import date as Date

from regimewatch.models import aspects
from regimewatch.models.fit import Change
from regimewatch.models.traffic.scale import SHARE
from regimewatch.tasks.incidents.matching import match
from regimewatch.tasks.incidents.rule import Rule
from regimewatch.tasks.incidents.state import ChangeStatus, Label, Seen, State, Tracked, identifier

# A change that has left the fit is retracted once its dates have held less than DOUBTFUL of the
# posterior for PATIENCE observations, or at once below GONE. The gap between these and the
# probability that confirms is what keeps a change from flapping.
DOUBTFUL, PATIENCE, GONE = 0.2, 10, 0.01
SURE = 0.95  # a change that is dated long ago is not urgent, and waits for this probability
LATE_VALUES = 3  # this few values filled in late are routine, and set no baseline

_FITTED = (
    *("model", "date", "earliest", "latest", "prior_date"),
    *("probability", "before", "after", "level_before", "level_after"),
    *(*aspects.COLUMNS, "period"),
)


class Tracker:
    """Carries one watch's part of the state over one night."""

    def __init__(self, state: State, rule: Rule, as_of: Date) -> None:
        self.state, self.rule, self.as_of = state, rule, as_of
        name = rule.watch.name
        seen = state.seen.get(name)
        self.known = state.changes.setdefault(name, [])
        # Age is counted to here, not to tonight: later dates are news however late they arrive.
        self.previous = seen.last_date if seen else rule.last
        self.baseline = (
            seen is None
            or seen.fingerprint != rule.fingerprint
            or rule.count(rule.index[0], seen.last_date) > seen.observations + LATE_VALUES
        )
        state.seen[name] = Seen(rule.fingerprint, rule.last, len(rule.index))

    def in_mind(self) -> list[Tracked]:
        """The changes whose retraction tonight would be news, and not a new reading of history."""
        return [
            change
            for change in self.known
            if change.status == "confirmed" and not self.baseline and not self.rule.course
            if change.covered_through is not None and self._is_news(change.covered_through)
        ]

    def advance(self) -> list[Tracked]:
        """Update the known changes from the fit, and return those in it that are still news."""
        found = [self.read(change) for change in self.rule.fit.changes]
        steps = [old for old in self.known if old.kind == "change"]
        matched = match(found, steps, self.rule.slack) if found and steps else {}
        kept = {old.changepoint_id for old in matched.values()}
        for old in steps:
            is_incident = self.rule.course and (old.incident_id or old.status == "confirmed")
            if old.changepoint_id not in kept and old.status != "retracted" and not is_incident:
                self._doubt(old)
        current = [
            self._update(matched[i], new) if i in matched else self._admit(new)
            for i, new in enumerate(found)
        ]
        # However long the evidence took, what holds now is news to an owner who never saw it.
        standing = current[-1] if current and self.rule.defaults.slow_evidence else None

        def is_news(change: Tracked) -> bool:
            return change is standing or self._is_news(self._age(change))

        for change in self.known:
            if change.status == "provisional" and not is_news(change):
                change.status = "baseline"
        return [
            change
            for change in current
            if change.status in ("provisional", "confirmed") and is_news(change)
            if self._is_news(change.date) or change.probability >= SURE
        ]

    def _age(self, change: Tracked) -> Label:
        """The date that a change's age counts from. A slight one's date can be years off."""
        return change.latest if self.rule.defaults.slow_evidence else change.date

    def read(self, change: Change) -> Tracked:
        """A change of tonight's fit, not yet with an identity."""
        watch, index, course = self.rule.watch, self.rule.index, self.rule.course
        if course and (left := course.left(change.at, change.left, change.right)) != change.left:
            change = replace(change, left=left, move=change.moved._replace(before=left))
        return Tracked(
            changepoint_id="",
            watch=watch.name,
            site=watch.site or watch.name,
            model=self.rule.fit.model,
            status="provisional",
            first_seen=self.as_of,
            date=index[change.at],
            earliest=index[change.earliest],
            latest=index[change.latest],
            prior_date=index[max(change.earliest - 1, 0)],
            probability=float(change.probability),
            before=float(change.before),
            after=float(change.after),
            level_before=float(change.left),
            level_after=float(change.right),
            period=self.rule.fit.job.period,
            **change.moved.columns(),
        )

    def _admit(self, new: Tracked) -> Tracked:
        new.changepoint_id = identifier(new.watch, new.date, len(self.known))
        new.status = self._first_status(new)
        self.known.append(new)
        return new

    def _first_status(self, change: Tracked) -> ChangeStatus:
        """On a baseline night, only a change too young to have been settled may alert later."""
        if not self.baseline:
            return "provisional"
        ripening = self.rule.horizon / (1 if self.rule.defaults.slow_evidence else 6)
        young = self._age(change) >= self.previous - ripening
        unsettled = young and not self.rule.confirms(change, through=self.previous)
        return "provisional" if unsettled else "baseline"

    def _update(self, old: Tracked, new: Tracked) -> Tracked:
        is_resized = abs(new.level_before - old.level_before) > SHARE * old.level_before
        if old.incident_id and (is_resized or abs(new.date - old.start_date) > self.rule.slack):
            return old  # an incident keeps to what its owner was told
        for name in _FITTED:
            setattr(old, name, getattr(new, name))
        old.missing_since = None
        if old.status == "retracted" and self.rule.confirms(old, through=self.rule.last):
            old.status = "confirmed" if old.confirmed_on else self._first_status(old)
        return old

    def _doubt(self, old: Tracked) -> None:
        if old.latest < self.rule.index[0]:
            return  # the watch now starts later, which says nothing about this change
        old.probability = self._support(old)
        if old.probability >= DOUBTFUL:
            old.missing_since = None
            return
        revised = old.missing_since is None and self.rule.last <= self.previous
        if old.missing_since is None:
            old.missing_since = self.previous
        # One odd day can hide a change that was only just announced.
        fresh = old.covered_through is not None and not self._waited(old.covered_through)
        gone = old.probability < GONE and (revised or not fresh)
        if gone or self.baseline or self._waited(old.missing_since):
            old.status, old.retracted_on = "retracted", self.as_of

    def _waited(self, since: Label) -> bool:
        return self.rule.count(since, self.rule.last) > PATIENCE

    def _support(self, old: Tracked) -> float:
        """The posterior mass around a change's dates that none of tonight's changes claims."""
        fit, index, slack = self.rule.fit, self.rule.index, self.rule.slack
        mass = fit.start_probability.copy()
        mass[0] = 0
        for change in fit.changes:
            mass[change.earliest : change.latest + 1] = 0
        first = index.searchsorted(old.earliest - slack)
        return min(1.0, float(mass[first : index.searchsorted(old.latest + slack, "right")].sum()))

    def _is_news(self, date: Label) -> bool:
        return bool(date >= self.previous - self.rule.horizon)
