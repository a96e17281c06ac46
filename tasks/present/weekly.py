"""The weekly message: open incidents, the largest movers, and the same week last year."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from regimewatch.models.regimes import model_named
from regimewatch.storage import weekly as stored
from regimewatch.storage.database import Connection
from regimewatch.storage.report import recent_changes
from regimewatch.storage.tables import Row
from regimewatch.tasks.incidents.state import identifier
from regimewatch.tasks.present.messages import Alert, Message
from regimewatch.tasks.present.report import stored_changes as told
from regimewatch.tasks.present.report.ranking import incidents_of, leading
from regimewatch.tasks.present.segments import segment_words
from regimewatch.tasks.present.subjects import inert
from regimewatch.tasks.present.wording import count, day, number, percent
from regimewatch.tasks.reader.words import is_rate
from regimewatch.tasks.settings.alerts import WEEKDAYS, Weekday

KIND = "weekly"
_LINES = 5  # under each heading
_MOVED = 0.1  # the share by which a part must have moved to be named


def weekly_messages(db: Connection, as_of: date, weekday: Weekday | None) -> list[Message]:
    """The week's message, on its day, or after that if a night was missed."""
    if weekday is None:
        return []
    due = as_of - timedelta(days=(as_of.weekday() - WEEKDAYS.index(weekday)) % 7)
    last = stored.last_raised(db, KIND)
    if (last and last >= due) or (last is None and as_of != due):
        return []
    still = leading(i for i in incidents_of(db, as_of) if i.is_open and not i.is_known)
    weeks = [week for week in stored.weeks(db) if _adds_up(week)]
    parts = {
        "Open incidents": [f"{i.title}, since {i.dates}. {i.loss}" for i in still],
        "Other changes this week": list(_other_changes(db, as_of)),
        "The week": [_week(w) for w in weeks if w["watch"] == w["site"]],
        "Largest movers": [_week(w) for w in _movers(weeks)],
    }
    standing = count(len(still), "open incident") if still else "no open incident"
    title = f"Regimewatch's week: {standing}"
    text = "\n".join([f"{title}.", *(line for part in parts.items() for line in _listed(*part))])
    return [Message(identifier(KIND, as_of), title, text, [Alert(KIND, "")], None)]


def _adds_up(week: Row) -> bool:
    model = model_named(week["model"])
    return model.combine == "sum" and not model.is_ratio and not is_rate(week["metric"] or "")


def _other_changes(db: Connection, as_of: date) -> Iterator[str]:
    for change in recent_changes(db, as_of - timedelta(days=6)):
        if change["status"] == "confirmed" and not change["incident_id"]:
            yield "".join(told.beginning(told.subject_of(change), told.tracked(change)))


def _movers(weeks: Sequence[Row]) -> list[Row]:
    moved = [
        week
        for week in weeks
        if week["watch"] != week["site"] and week["before"] is not None
        if abs(week["mean"] - week["before"]) > _MOVED * week["before"]
    ]
    return sorted(moved, key=lambda week: -abs(week["mean"] - week["before"]))[:_LINES]


def _week(week: Row) -> str:
    mean, earlier = week["mean"], {"before": "the week before", "year_ago": "a year earlier"}
    figures = [_against(mean, week[key], name) for key, name in earlier.items()]
    each = " a day" if week["observations"] > 1 else ""
    own = f"{_name(week)}: {number(mean)}{each} in the week to {day(week['last_date'])}"
    return ", ".join([own, *filter(None, figures)]) + "."


def _name(week: Row) -> str:
    segment = told.segment_of(week)
    return f"{week['site']}, for {segment_words(segment)}" if segment else str(week["watch"])


def _against(mean: float, earlier: float | None, name: str) -> str:
    if earlier is None:
        return ""
    if earlier <= 0 or mean < 0:
        return f"against {number(earlier)} {name}"
    size = percent(earlier, mean)
    way = "up" if mean > earlier else "down"
    return f"level with {name}" if size == "0%" else f"{way} {size} on {name}"


def _listed(heading: str, lines: Sequence[str]) -> list[str]:
    rest = [f"The report has the other {len(lines) - _LINES:,}."] * (len(lines) > _LINES)
    shown = [f"• {inert(line.strip(), 400)}" for line in lines[:_LINES]]
    return [f"{heading}:", *shown, *rest] if lines else []
