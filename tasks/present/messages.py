"""A night's news as messages: one for each piece of news, or one digest of many."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date as Date
from statistics import median_low
from typing import NamedTuple

from regimewatch.models.aspects import Move
from regimewatch.tasks.incidents.events import Event
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.state import Tracked, identifier
from regimewatch.tasks.present import incidents, wording

BEGINNINGS = ("change", "outage", "slide")  # the kinds of alert that announce something new
SEPARATE = 3  # more pieces of news than this become a digest
DIGEST_LINES = 15
PAGE_LINES = 5

# Chat services differ in what they escape, so markup becomes its full-width twin, which is text
# everywhere. An underscore inside a word formats nothing, and names are full of them.
_MARKUP = re.compile(r"[@<>*`~|\[\]\\#]|(?<![^\W_])_|_(?![^\W_])")
_FULL_WIDTH = ord("＠") - ord("@")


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


def compose(found: Sequence[Event | Health], as_of: Date, earlier: int = 0) -> list[Message]:
    """Word a night's news. `earlier` counts the messages that already bear this date."""
    news = [_health(each) if isinstance(each, Health) else _event(each, as_of) for each in found]
    if len(news) > SEPARATE:
        news = [_digest(news)]
    messages = []
    for serial, item in enumerate(news, start=earlier):
        message_id = identifier(as_of, serial, item.summary)
        text = "\n".join([item.summary, *item.details])
        messages.append(Message(message_id, item.title, text, item.alerts, item.chart))
    return messages


def inert(text: str, limit: int = 120) -> str:
    """Users' text on one line, unable to mention anyone or to format anything."""
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    visible = "".join(" " if unicodedata.category(c)[0] in "CZ" else c for c in shown)
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _FULL_WIDTH), visible)


def _event(event: Event, as_of: Date) -> _News:
    # The pages that gained or lost the most come first.
    changes = sorted(event.changes, key=lambda c: -abs(c.level_after - c.level_before))
    alerts = list(_alerts(event, changes, as_of))
    first, pages = changes[0], len({change.watch for change in changes})
    subject = inert(first.watch)
    if pages > 1:
        subject = f"{pages:,} of the {event.pages:,} pages of {inert(first.site)}"
    date = wording.day(median_low(change.date for change in changes))
    if event.kind == "retraction":
        summary = (
            f"The {first.kind} in {subject} around {date}, announced on "
            f"{wording.day(first.announced_on)}, is withdrawn: the data no longer supports it."
        )
        return _News(
            f"Withdrawn: the {first.kind} in {subject}", summary, alerts, chart=first.watch
        )
    if event.kind == "recovery":
        return _recovery(event, changes, subject, alerts)

    title, summary = _headline(subject, first), _sentence(first)
    details = incidents.remarks(first, event.earlier) if first.incident_id else _means(first)
    if pages > 1:
        typical = sorted(changes, key=_ratio)[len(changes) // 2]
        title = _headline(subject, typical)
        summary = f"{title} around {date}, taking the typical page."
        details = _listed([_sentence(change) for change in changes[:PAGE_LINES]], len(changes))
    if event.likely:
        summary += f" Other pages that seem to be moving the same way: {event.likely:,}."
    return _News(title, summary, alerts, details, first.watch)


def _alerts(event: Event, changes: Sequence[Tracked], as_of: Date) -> Iterator[Alert]:
    if event.kind != "change":
        yield from (Alert(event.kind, change.watch, copy(change)) for change in changes)
        return
    new = [change for change in changes if change.announced_on == as_of]
    yield from (Alert(change.kind, change.watch, copy(change)) for change in new)
    # Data that arrives late may bring an incident and its end together.
    yield from (Alert("recovery", c.watch, copy(c)) for c in new if c.end_date is not None)


def _recovery(event: Event, changes: list[Tracked], subject: str, alerts: list[Alert]) -> _News:
    first = changes[0]
    title, details = incidents.return_headline(subject, first, event.earlier), []
    summary = incidents.return_sentence(subject, first, event.earlier)
    if len({change.watch for change in changes}) > 1:
        title = title.replace(f"{subject} has", f"{subject} have")
        title = title.replace(f"{subject} is", f"{subject} are")
        summary = f"{title} from {incidents.name(first)}."
        lines = [incidents.return_sentence(inert(c.watch), c) for c in changes[:PAGE_LINES]]
        details = _listed(lines, len(changes))
    if event.left:
        summary += f" Pages that have not come back yet: {event.left:,}."
    return _News(title, summary, alerts, details, first.watch)


def _health(source: Health) -> _News:
    state = {"stale": "has gone stale", "failing": "is failing", None: "has recovered"}
    title = f"{inert(source.name)} {state[source.trouble]}"
    last = source.last_date and f"Its last value is from {wording.day(source.last_date)}."
    summary = f"{title}. {last or inert(source.detail, limit=400)}".strip()
    return _News(title, summary, [Alert(source.trouble or "recovery", source.name)])


def _digest(news: Sequence[_News]) -> _News:
    lines = _listed([item.summary for item in news[:DIGEST_LINES]], len(news))
    alerts = [alert for item in news for alert in item.alerts]
    return _News(f"Regimewatch: {len(news):,} alerts", "\n".join(lines), alerts)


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


def _move(c: Tracked) -> Move | None:
    return c.move and c.move._replace(regressor=c.regressor and inert(c.regressor))


def _headline(subject: str, change: Tracked) -> str:
    if change.kind != "change":
        return incidents.headline(subject, change)
    levels = change.level_before, change.level_after
    return wording.headline(subject, change.model, *levels, _move(change))


def _sentence(c: Tracked) -> str:
    if c.kind != "change":
        return incidents.sentence(inert(c.watch), c)
    levels, dates = (c.level_before, c.level_after), (c.date, c.earliest, c.latest)
    return wording.sentence(
        inert(c.watch), c.model, *levels, *dates, c.probability, _move(c), c.period
    )
