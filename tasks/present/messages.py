"""A night's news as messages: one for each piece of news, or one digest of many."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date as Date
from statistics import median_low
from typing import NamedTuple

from regimewatch.models.regimes import model_named
from regimewatch.storage.calendar import Occasion
from regimewatch.tasks.incidents.events import Event
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.state import Tracked, identifier
from regimewatch.tasks.present import incidents, wording
from regimewatch.tasks.present.changes import headline_of, sentence_of
from regimewatch.tasks.present.coinciding import coinciding
from regimewatch.tasks.present.costs import loss_words, rounded_loss
from regimewatch.tasks.present.segments import cause_words, traced_back, traced_words
from regimewatch.tasks.present.subjects import Subject, inert, subject_of
from regimewatch.tasks.present.sums import Told, with_sum

BEGINNINGS = ("change", "outage", "slide")  # the kinds of alert that announce something new
SEPARATE = 3  # more pieces of news than this become a digest
DIGEST_LINES = 15
PAGE_LINES = 5


class Alert(NamedTuple):
    """One thing that a message tells."""

    kind: str
    watch: str
    change: Tracked | None = None  # as it was that night


@dataclass(frozen=True)
class Message:
    """What each destination receives."""

    message_id: str
    title: str
    text: str  # the news alone
    alerts: Sequence[Alert]
    chart: str | None  # the watch whose chart goes with it

    @property
    def body(self) -> str:
        """The text as it is sent, with the ids that the reader may need."""
        footer = f"Regimewatch message {self.message_id}."
        if self.chart and (first := self.alerts[0]).kind in BEGINNINGS and first.change:
            footer += f" To mark the change as known: regimewatch ack {first.change.changepoint_id}"
        return f"{self.text}\n\n{footer}"


@dataclass(frozen=True)
class _News:
    title: str
    summary: str
    alerts: Sequence[Alert]
    details: Sequence[str] = ()
    chart: str | None = None
    brief: str = ""  # its line in a digest, if that is not the summary
    weight: float = math.inf  # a source in trouble hides all its changes


def compose(
    found: Sequence[Event | Health],
    as_of: Date,
    earlier: int = 0,
    calendar: Sequence[Occasion] = (),
) -> list[Message]:
    """Word a night's news. `earlier` counts the messages that already bear this date."""
    news = [
        _health(each) if isinstance(each, Health) else _event(each, as_of, calendar)
        for each in found
    ]
    if len(news) > SEPARATE:
        news = [_digest(news)]
    messages = []
    for serial, item in enumerate(news, start=earlier):
        message_id = identifier(as_of, serial, item.summary)
        text = "\n".join([item.summary, *item.details])
        messages.append(Message(message_id, item.title, text, item.alerts, item.chart))
    return messages


def _event(event: Event, as_of: Date, calendar: Sequence[Occasion]) -> _News:
    changes = list(event.changes)
    if event.where is None:  # the pages that gained or lost the most come first
        changes.sort(key=lambda change: -_weight(change))
    pages = len({change.watch for change in changes})
    if event.earlier and changes[0].kind == "slide" and changes[0].watch == event.earlier.watch:
        changes[0] = incidents.as_one_slide(changes[0], event.earlier)
    first = changes[0]
    subjects = {c.watch: subject_of(c, event.watches.get(c.watch)) for c in changes[:PAGE_LINES]}
    subject, several = subjects[first.watch], pages > 1 and event.where is None
    if several:
        subject = Subject(
            f"{pages:,} of the {event.pages:,} pages of {inert(first.site)}", is_plural=True
        )
    date = wording.day(median_low(c.date for c in changes) if several else first.date)
    details: list[str] = []
    if event.kind == "retraction":
        title = f"Withdrawn: the {first.kind} in {subject.inside}"
        summary = (
            f"The {first.kind} in {subject.inside} around {date}, announced on "
            f"{wording.day(first.announced_on or first.confirmed_on)}, is withdrawn: the data no "
            "longer supports it."
        )
    elif several:
        title, summary, details = _of_pages(event, changes, subject, subjects, date)
    elif event.kind == "recovery":
        title = incidents.return_headline(subject.name, first, event.earlier)
        summary = incidents.return_sentence(subject.name, first, event.earlier, subject.unit)
        details = [_lay_in(event), _cost(first, subject)]
    else:
        title, summary = headline_of(subject, first), sentence_of(subject, first)
        remarks = incidents.remarks(first, event.earlier) if first.incident_id else _means(first)
        details = [_where(event), _cost(first, subject), *remarks]
    if event.left:
        summary += f" Pages that have not come back yet: {event.left:,}."
    if event.likely:
        summary += f" Other pages that seem to be moving the same way: {event.likely:,}."
    if event.kind != "retraction":
        details.insert(
            len(details) if several else 2, coinciding(first, calendar, event.kind == "recovery")
        )
    alerts, details = list(_alerts(event, changes, as_of)), list(filter(None, details))
    brief = f"{subject.agreed(summary)} {_where(event) if event.kind == 'change' else ''}".strip()
    told = subject.agreed(title), subject.agreed(summary), alerts, details, first.watch
    return _News(*told, f"{brief} Id: {first.changepoint_id}.", _weight(first))


def _of_pages(
    event: Event, changes: list[Tracked], subject: Subject, own: Mapping[str, Subject], date: str
) -> Told:
    """The words for many series that are not known to make one whole."""
    first, shown = changes[0], changes[:PAGE_LINES]
    if event.kind == "recovery":
        title = incidents.return_headline(subject.name, first, event.earlier)
        summary = f"{title} from {incidents.name(first)}."
        lines = [incidents.return_sentence(own[c.watch].name, c) for c in shown]
    else:
        title = headline_of(subject, sorted(changes, key=_ratio)[len(changes) // 2])
        summary = f"{title} around {date}, taking the typical page."
        lines = [sentence_of(own[c.watch], c) for c in shown]
    told = Told(title, summary, _listed(lines, len(changes)))
    return with_sum(told, event.sum, first, date, event.kind == "recovery") if event.sum else told


def _where(event: Event) -> str:
    if event.where is None:
        return ""
    lead, (causes, rest, whole) = event.changes[0], event.where
    watch = event.watches[lead.watch]
    if watch.segment or not (watch.split and watch.split.adds_up):
        return inert(traced_words(causes, rest, whole, watch.segment or {}), 600)
    return inert(cause_words(causes, rest, event.where.everywhere, lead.sign < 0), 600)


def _lay_in(event: Event) -> str:
    """In a recovery, the causes that were named at the start, unless the subject is the cause."""
    own = event.watches[event.changes[0].watch].segment if event.where else None
    causes = event.where.causes if event.where else ()
    return inert(traced_back([cause for cause in causes if cause.segment != own]), 600)


def _cost(c: Tracked, subject: Subject) -> str:
    if c.lost is None or c.lost_low is None or c.lost_high is None:
        return ""
    # In an erratic series the forecast may lie on the other side, or say nothing at all.
    if rounded_loss(c.lost, c.lost_low, c.lost_high)[0] * c.sign >= 0:
        return ""
    return f"{loss_words(c.lost, c.lost_low, c.lost_high, subject.metric, c.end_date is None)}."


def _weight(c: Tracked) -> float:
    """How much it matters beside other news: the traffic that it moves in a period."""
    return abs(c.level_after - c.level_before) if model_named(c.model).combine == "sum" else 0.0


def _alerts(event: Event, changes: Sequence[Tracked], as_of: Date) -> Iterator[Alert]:
    if event.kind != "change":
        yield from (Alert(event.kind, change.watch, copy(change)) for change in changes)
        return
    new = [change for change in changes if change.announced_on == as_of]
    yield from (Alert(change.kind, change.watch, copy(change)) for change in new)
    # Data that arrives late may bring an incident and its end together.
    yield from (Alert("recovery", c.watch, copy(c)) for c in new if c.end_date is not None)


def _health(source: Health) -> _News:
    state = {
        "stale": "has gone stale",
        "failing": "is failing",
        "missing": "is missing from the exports",
        None: "has recovered",
    }
    title = f"{inert(source.name)} {state[source.trouble]}"
    last = source.last_date and f"Its last value is from {wording.day(source.last_date)}."
    summary = f"{title}. {last or inert(source.detail, limit=400)}".strip()
    return _News(title, summary, [Alert(source.trouble or "recovery", source.name)])


def _digest(news: Sequence[_News]) -> _News:
    """The largest come first, and the first that has a chart lends it."""
    news = sorted(news, key=lambda item: -item.weight)
    lines = _listed([item.brief or item.summary for item in news[:DIGEST_LINES]], len(news))
    alerts = [alert for item in news for alert in item.alerts]
    chart = next((item.chart for item in news if item.chart), None)
    return _News(f"Regimewatch: {len(news):,} alerts", "\n".join(lines), alerts, chart=chart)


def _listed(lines: Sequence[str], total: int) -> list[str]:
    rest = [f"The report has the other {total - len(lines):,}."] if total > len(lines) else []
    return [f"• {line}" for line in lines] + rest


def _means(c: Tracked) -> list[str]:
    """The figures that SQL and the report show, where they would seem to contradict the message."""
    of_level = c.aspect in (None, "level")
    if not (of_level and wording.drifts(c.level_before, c.level_after, c.before, c.after)):
        return []
    return [
        "Those are the levels just before and after. The series also drifts, so its two regimes "
        f"average {wording.number(c.before)} and {wording.number(c.after)}."
    ]


def _ratio(change: Tracked) -> float:
    return change.level_after / (change.level_before or 1)
