"""The report's short entries: what is new, provisional, stale or failed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from regimewatch.storage.runs import RunProblem
from regimewatch.storage.tables import Row
from regimewatch.tasks.history.vanished import TELLING
from regimewatch.tasks.incidents.health import MISSING
from regimewatch.tasks.present import links
from regimewatch.tasks.present.report import stored_changes as told
from regimewatch.tasks.present.wording import count, day

_MOST_ITEMS = 6  # before the rest fold away

# In the order of the page: each state's heading, and what the headline calls one entry.
STATES = {
    "new": ("New", "new change"),
    "recovered": ("Recovered", "recovered incident"),
    "retracted": ("Retracted", "retraction"),
    "failed": ("Failed", "failure"),
    "stale": ("Stale", "stale source"),
    "missing": ("Missing", "missing page"),
    "provisional": ("Provisional", "provisional change"),
    "recent": ("Last two weeks", ""),
}
LAST_NIGHT = ("new", "recovered", "retracted")


class Item(NamedTuple):
    """One entry: its first words, where they lead, and the rest."""

    lead: str
    link: str | None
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

    @property
    def folded(self) -> list[Item]:
        return self.items[_MOST_ITEMS:]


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
    return "recovered" if change["recovered_on"] == as_of else "recent"


def is_missing(watch: Row) -> bool:
    """Whether a page's values end some days before those of the other pages of its site."""
    last, others = watch["last_date"], watch["source_last_date"]
    return last is not None and others - last >= timedelta(days=MISSING)


def sections(
    as_of: date,
    changes: Sequence[Row],
    problems: Sequence[RunProblem],
    sources: Sequence[Row],
    watches: Sequence[Row],
    listed: Collection[str],
) -> list[Section]:
    """The sections that have something to say. Pages that moved together are one entry.

    `listed` has the ids of the incidents that the report shows.
    """
    events: dict[tuple[str, str], list[Row]] = {}
    for change in changes:
        state = state_of(change, as_of)
        if state != "recent" or change["incident_id"] not in listed or change["retracted_on"]:
            event = change["event_id"] or change["changepoint_id"]
            events.setdefault((state, event), []).append(change)

    items: dict[str, list[Item]] = {state: [] for state in STATES}
    for (state, _), event in sorted(events.items(), key=lambda pair: -max(map(_loss, pair[1]))):
        items[state].append(_event_item(event, listed))
    names = {watch["watch"] for watch in watches}
    for subject, message in problems:
        name = subject.removeprefix("watch ")
        link = links.to_watch(name) if name in names else None
        items["failed"].append(Item(subject, link, f": {message}"))
    for source in (source for source in sources if source["stale"]):
        text = f" has no value since {day(source['last_date'])}."
        items["stale"].append(Item(source["source"], "#sources", text))
    for page in sorted(filter(is_missing, watches), key=lambda page: -(page["estimate"] or 0)):
        if (page["estimate"] or 0) >= TELLING:
            text = f" is not in the exports after {day(page['last_date'])}."
            items["missing"].append(Item(page["watch"], links.to_watch(page["watch"]), text))
    return [Section(state, found) for state, found in items.items() if found]


def headline(told: Sequence[Section], open_incidents: int) -> str:
    """Such as "1 new change, 3 open incidents, 2 stale sources"."""
    parts = {s.state: count(len(s.items), STATES[s.state][1]) for s in told if s.state != "recent"}
    still = [count(open_incidents, "open incident")] if open_incidents else []
    if len(parts) + len(still) > 2:
        parts.pop("provisional", None)
    return ", ".join([parts.pop("new", "No new change"), *still, *parts.values()])


def _loss(change: Row) -> float:
    return abs(change["lost"] or 0)


def _event_item(event: list[Row], listed: Collection[str]) -> Item:
    change = told.speaker(event)
    subject, c = told.subject_of(change), told.tracked(change)
    if c.status == "retracted":
        lead, text = c.watch, f": later data does not bear out the change of {day(c.date)}."
    elif c.recovered_on and c.recovered_on != c.confirmed_on:
        lead, text = told.ending(subject, c)
    else:
        lead, text = told.beginning(subject, c)
        text += " It is over." if c.recovered_on else ""
    more = told.companions(event), told.acknowledgement(change) if c.acknowledged_at else ""
    link = links.to_change(c.watch, c.incident_id if c.incident_id in listed else None)
    return Item(lead, link, " ".join([text, *filter(None, more)]))
