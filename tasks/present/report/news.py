"""The top of the report: what is new, provisional, stale or failed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import NamedTuple

from regimewatch.models.aspects import Move
from regimewatch.storage.runs import RunProblem
from regimewatch.storage.tables import Row
from regimewatch.tasks.history.vanished import TELLING
from regimewatch.tasks.incidents.health import MISSING
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import incidents, wording
from regimewatch.tasks.present.wording import count, day

RECENT = timedelta(days=14)  # news stays this long, for a reader who skips some mornings
_MOST_ITEMS = 6

# In the order of the page: each state's heading, and what the headline calls one entry.
STATES = {
    "new": ("New", "new change"),
    "recovered": ("Recovered", "recovered incident"),
    "down": ("Still down", "open incident"),
    "missing": ("Missing", "missing page"),
    "provisional": ("Provisional", "provisional change"),
    "retracted": ("Retracted", "retraction"),
    "failed": ("Failed", "failure"),
    "stale": ("Stale", "stale source"),
    "recent": ("Last two weeks", ""),
}


class Item(NamedTuple):
    """One entry: its first words, the watch that they link to, and the rest."""

    lead: str
    watch: str
    text: str


@dataclass(frozen=True)
class Section:
    """The entries of one state."""

    state: str
    items: list[Item]

    @property
    def title(self) -> str:
        return STATES[self.state][0]

    @property
    def shown(self) -> list[Item]:
        return self.items[:_MOST_ITEMS]


def state_of(change: Row, as_of: date) -> str:
    """Which section tells of a change."""
    if change["status"] == "provisional":
        return "provisional"
    if change["status"] == "retracted":
        return "retracted" if change["retracted_on"] == as_of else "recent"
    if change["acknowledged_at"]:
        return "recent"
    if change["confirmed_on"] == as_of:
        return "new"
    if change["recovered_on"]:
        return "recovered" if change["recovered_on"] == as_of else "recent"
    return "down" if change["incident_id"] and change["direction"] == "down" else "recent"


def is_missing(watch: Row) -> bool:
    """Whether a page's values end some days before those of the other pages of its site."""
    last, others = watch["last_date"], watch["source_last_date"]
    return last is not None and others - last >= timedelta(days=MISSING)


def sections(
    as_of: date,
    changes: Sequence[Row],
    problems: Sequence[RunProblem],
    stale: Sequence[Row],
    watches: Sequence[Row] = (),
) -> list[Section]:
    """The sections that have something to say. Pages that moved together are one entry."""
    events: dict[tuple[str, str], list[Row]] = {}
    for change in changes:
        event = change["event_id"] or change["changepoint_id"]
        events.setdefault((state_of(change, as_of), event), []).append(change)

    items: dict[str, list[Item]] = {state: [] for state in STATES}
    for (state, _), event in events.items():
        items[state].append(_event_item(event))
    for problem in problems:
        name = problem.subject
        items["failed"].append(Item(name, name.removeprefix("watch "), f": {problem.message}"))
    for source in stale:
        text = f" has no value since {day(source['last_date'])}."
        items["stale"].append(Item(source["source"], source["source"], text))
    for page in sorted(filter(is_missing, watches), key=lambda page: -(page["estimate"] or 0)):
        if (page["estimate"] or 0) >= TELLING:
            text = f" is not in the exports after {day(page['last_date'])}."
            items["missing"].append(Item(page["watch"], page["watch"], text))
    return [Section(state, found) for state, found in items.items() if found]


def headline(told: Sequence[Section]) -> str:
    """Such as "1 new change, 2 stale sources"."""
    parts = [count(len(s.items), STATES[s.state][1]) for s in told if s.state != "recent"]
    is_quiet = all(section.state != "new" for section in told)
    return ", ".join(["No new change", *parts] if is_quiet else parts)


def _event_item(event: list[Row]) -> Item:
    change = max(event, key=lambda page: abs(page["level_after"] - page["level_before"]))
    moved = change["watch"], change["model"], change["level_before"], change["level_after"]
    dated = change["date"], change["earliest"], change["latest"], change["probability"]
    if change["status"] == "retracted":
        lead = change["watch"]
        text = f": later data does not bear out the change of {day(change['date'])}."
    elif change["recovered_on"]:
        lead = incidents.return_headline(change["watch"], tracked(change))
        text = incidents.return_sentence(change["watch"], tracked(change)).removeprefix(lead)
    elif change["kind"] != "change":
        lead = incidents.headline(change["watch"], tracked(change))
        text = incidents.sentence(change["watch"], tracked(change)).removeprefix(lead)
    else:
        move = Move.stored(change)
        lead = wording.headline(*moved, move)
        text = wording.sentence(*moved, *dated, move, change["period"]).removeprefix(lead)
    if change["eased_on"] and not change["recovered_on"]:
        text += f" It has partly recovered, to {wording.number(change['return_level'])}."
    if others := len({other["watch"] for other in event}) - 1:
        text += f" The same event covers {count(others, 'other page')} of {change['site']}."
    if change["acknowledged_at"]:
        text += f" {acknowledgement(change)}"
    return Item(lead, change["watch"], text)


def tracked(change: Row) -> Tracked:
    """A stored change, as the messages know it."""
    return Tracked(**{f.name: change[f.name] for f in fields(Tracked) if f.name in change})


def acknowledgement(change: Row) -> str:
    """That a change was marked as known, with the owner's note."""
    return f"Marked as known: {change['note']}" if change["note"] else "Marked as known."
