"""The top of the report: what is new, provisional, stale or failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from regimewatch.models.aspects import Move
from regimewatch.storage.runs import RunProblem
from regimewatch.storage.tables import Row
from regimewatch.tasks.present import wording
from regimewatch.tasks.present.wording import count, day

RECENT = timedelta(days=14)  # news stays this long, for a reader who skips some mornings
_MOST_ITEMS = 6

# In the order of the page: each state's heading, and what the headline calls one entry.
STATES = {
    "new": ("New", "new change"),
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
    return "new" if change["confirmed_on"] == as_of and not change["acknowledged_at"] else "recent"


def sections(
    as_of: date, changes: Sequence[Row], problems: Sequence[RunProblem], stale: Sequence[Row]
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
    else:
        move = Move.stored(change)
        lead = wording.headline(*moved, move)
        text = wording.sentence(*moved, *dated, move, change["period"]).removeprefix(lead)
    if others := len({other["watch"] for other in event}) - 1:
        text += f" The same event covers {count(others, 'other page')} of {change['site']}."
    if change["acknowledged_at"]:
        text += f" {acknowledgement(change)}"
    return Item(lead, change["watch"], text)


def acknowledgement(change: Row) -> str:
    """That a change was marked as known, with the owner's note."""
    return f"Marked as known: {change['note']}" if change["note"] else "Marked as known."
