"""What the report says of one incident."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property

import pandas as pd

from regimewatch.models.causes.explaining import Cause
from regimewatch.models.traffic.scale import SHARE
from regimewatch.storage import calendar
from regimewatch.storage.tables import Row
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import incidents as words
from regimewatch.tasks.present import links
from regimewatch.tasks.present.coinciding import coinciding
from regimewatch.tasks.present.costs import loss_words, rounded_loss
from regimewatch.tasks.present.report import stored_changes as told
from regimewatch.tasks.present.segments import cause_words, segment_words, traced_words
from regimewatch.tasks.present.subjects import Subject
from regimewatch.tasks.present.wording import chance, count, day, levels, number
from regimewatch.tasks.reader.words import counts_people

RECENT = timedelta(days=14)  # news stays this long, for a reader who skips some mornings
_SLACK = timedelta(days=7)  # between two datings of one change
_LATELY = 7  # the observations that say how an open incident stands


@dataclass(eq=False)
class Incident:
    """One watch's incident."""

    row: Row  # of the change that began it
    as_of: date
    days: pd.DataFrame | None  # date, expected and value
    causes: Sequence[Cause]  # of its event
    occasions: Sequence[calendar.Occasion]
    deepenings: list[Row] = field(default_factory=list)
    event: Sequence["Incident"] = ()  # those that the same alert stands for, its speaker first

    @cached_property
    def change(self) -> Tracked:
        return told.tracked(self.row)

    @cached_property
    def subject(self) -> Subject:
        return told.subject_of(self.row)

    @property
    def _it(self) -> Subject:
        return Subject("It", unit=self.subject.unit)

    @property
    def id(self) -> str:
        return self.change.changepoint_id

    @property
    def watch(self) -> str:
        return self.change.watch

    @property
    def link(self) -> str:
        return links.to_change(self.watch, self.id)

    @property
    def is_fall(self) -> bool:
        return self.change.sign < 0 and self.change.moves_level

    @cached_property
    def state(self) -> str:
        """As in SQL, but that a rise is not open, and does not recover."""
        state: str = self.row["state"]
        if self.is_fall or state == "retracted":
            return state
        return "over" if state == "recovered" else "rise" if self.change.sign > 0 else "change"

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "partly recovered")

    @property
    def is_known(self) -> bool:
        return self.change.acknowledged_at is not None

    @property
    def is_new(self) -> bool:
        parts = self.row, *self.deepenings
        return any(p["confirmed_on"] == self.as_of and not p["acknowledged_at"] for p in parts)

    @property
    def is_current(self) -> bool:
        """Whether it belongs on the first page."""
        turned = self.change.recovered_on or self.change.confirmed_on
        is_recent = turned is not None and self.as_of - turned <= RECENT
        is_told = self.change.status == "confirmed"
        return (self.is_open and not self.is_known) or (is_told and is_recent)

    @property
    def lost(self) -> float:
        return 0 if self.state == "retracted" else self.change.lost or 0

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        return not self.is_open, self.is_open and self.is_known, not self.is_fall, -abs(self.lost)

    @property
    def title(self) -> str:
        return told.beginning(self.subject, self.change).lead

    @property
    def name(self) -> str:
        """With no size, for beside the regimes, which may size it otherwise by now."""
        c = self.change
        step = "New pattern" if c.aspect == "pattern" else "Rise" if c.sign > 0 else "Fall"
        return step if c.kind == "change" else c.kind.capitalize()

    @property
    def sentence(self) -> str:
        """With "It" for the watch, which the title names."""
        subject = self._it if self.change.aspect in (None, "level") else self.subject
        return "".join(told.beginning(subject, self.change))

    @property
    def where(self) -> str:
        """The segments that account for it, as far as they are known."""
        own = told.segment_of(self.row)
        if not self.causes or own is None:
            return ""
        if own or counts_people(self.row["metric"] or ""):  # users have no shares of a total
            return traced_words(self.causes, None, None, own)
        return cause_words(self.causes, None, not self.causes[0].segment, self.change.sign < 0)

    @property
    def segments(self) -> list[list[str]]:
        """For each cause: its name, its share, what was expected and seen, and its probability."""
        return [
            [
                segment_words(cause.segment),
                f"{cause.share:.0%}",
                *levels(self.change.model, cause.before, cause.after),
                chance(cause.probability),
            ]
            for cause in self.causes
            if cause.segment
        ]

    @property
    def coincided(self) -> str:
        began, back = (coinciding(self.change, self.occasions, end) for end in (False, True))
        return f"{began} {back}".strip()

    @property
    def companions(self) -> str:
        return told.companions([other.row for other in self.event])

    @property
    def dates(self) -> str:
        first, last = self.change.start_date, self.change.end_date
        return " to ".join(dict.fromkeys(day(d, self.change.period) for d in (first, last) if d))

    @property
    def _cost(self) -> tuple[float, float, float] | None:
        cost = self.row["lost"], self.row["lost_low"], self.row["lost_high"]
        return None if None in cost or self.state == "retracted" else cost

    @property
    def loss(self) -> str:
        """In a sentence."""
        so_far = self.change.end_date is None
        return (
            f"{loss_words(*self._cost, told.counted(self.row).metric, so_far)}."
            if self._cost
            else ""
        )

    @property
    def loss_figure(self) -> str:
        """In a table."""
        if not self._cost:
            return ""
        return "{} ({} to {})".format(*map(number, rounded_loss(*self._cost)))

    def accounts_for(self, change: Row) -> bool:
        """Whether a change is only another reading of its start or its end."""
        c, is_alike = self.change, change["direction"] == self.row["direction"]
        edges = [p["date"] for p in (self.row, *self.deepenings)] if is_alike else [c.return_date]
        near = (edge for edge in edges if edge and abs(edge - change["date"]) <= _SLACK)
        return self.state != "retracted" and any(near)

    @property
    def standing(self) -> str:
        """Whether it has recovered."""
        c = self.change
        if self.state == "retracted":
            return f"Withdrawn on {day(c.retracted_on)}: later data does not bear it out."
        if c.end_date is not None:
            return "".join(told.ending(self._it, c))
        text = "It has not recovered." if self.is_open else ""
        if c.eased_on and c.return_date:
            text = "".join(told.ending(self._it, c))
        if self.days is None or not (last := self.days.tail(_LATELY))["expected"].sum() > 0:
            return text
        gap = last["value"].sum() / last["expected"].sum() - 1
        if self.state == "open" and gap > -SHARE:
            text = "It counts as open until it has stayed at its earlier level."
        span = f"{count(len(last), c.period or 'day')} to {day(last['date'].iloc[-1], c.period)}"
        side = f"{abs(gap):.0%} {'under' if gap < 0 else 'over'} what was expected"
        return f"{text} Over the {span}, it was {side}.".strip()

    @property
    def remarks(self) -> str:
        """How sure its size is, and whether it may be a season's or a holiday's."""
        return " ".join(words.remarks(replace(self.change, end_date=None)))

    @property
    def deepened(self) -> str:
        then = self._it._replace(name="Then it")
        return " ".join(
            "".join(told.beginning(then if c.aspect in (None, "level") else self.subject, c))
            for c in map(told.tracked, self.deepenings)
        )

    @property
    def note(self) -> str:
        return told.acknowledgement(self.row) if self.is_known else ""
