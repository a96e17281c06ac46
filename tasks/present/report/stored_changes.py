"""A row of `changepoints` in the words that its alert had."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

from regimewatch.models.regimes import model_named
from regimewatch.storage.tables import Row
from regimewatch.tasks.incidents.split_sites import NEARLY_ALL
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import incidents, wording
from regimewatch.tasks.present.changes import headline_of, sentence_of
from regimewatch.tasks.present.subjects import Subject, named

_FIELDS = [field.name for field in fields(Tracked)]


class Told(NamedTuple):
    """A headline, and the rest of the sentence that it begins."""

    lead: str
    rest: str

    @classmethod
    def of(cls, subject: Subject, lead: str, whole: str) -> "Told":
        lead = subject.agreed(lead)
        return cls(lead, subject.agreed(whole).removeprefix(lead))


def tracked(change: Row) -> Tracked:
    """As the messages know it."""
    return Tracked(**{name: change[name] for name in _FIELDS if name in change})


def segment_of(change: Row) -> dict[str, str] | None:
    """Empty for a total, and None in a source that is not split."""
    return json.loads(change["segment"] or "null")  # type: ignore[no-any-return]


def subject_of(change: Row) -> Subject:
    """The database names no ratio's second metric, so a ratio goes by its watch."""
    if model_named(change["model"]).is_ratio:
        return named(tracked(change), [], segment_of(change))
    return counted(change)


def counted(change: Row) -> Subject:
    """What a loss is of. For a ratio, that is its successes."""
    return named(tracked(change), [change["metric"] or "value"], segment_of(change))


def beginning(subject: Subject, c: Tracked) -> Told:
    """How it began."""
    return Told.of(subject, headline_of(subject, c), sentence_of(subject, c))


def ending(subject: Subject, c: Tracked) -> Told:
    """How it came back, wholly or in part."""
    whole = incidents.return_sentence(subject.name, c, unit=subject.unit)
    return Told.of(subject, incidents.return_headline(subject.name, c), whole)


def speaker(event: Sequence[Row]) -> Row:
    """Of the changes in one event, that with the largest loss, or a total with nearly as much."""

    def weight(c: Row) -> tuple[float, float]:
        favour = 1 / NEARLY_ALL if c["segment"] == "{}" else 1
        return favour * abs(c["lost"] or 0), favour * abs(c["level_after"] - c["level_before"])

    return max(event, key=weight)


def companions(event: Sequence[Row]) -> str:
    """How many other watches an event shows in, or nothing."""
    if not (others := len({change["watch"] for change in event}) - 1):
        return ""
    noun = "other watch" if event[0]["segment"] else "other page"
    return f"The same event covers {wording.count(others, noun)} of {event[0]['site']}."


def acknowledgement(change: Row) -> str:
    """That a change was marked as known, with the owner's note."""
    return f"Marked as known: {change['note']}" if change["note"] else "Marked as known."
