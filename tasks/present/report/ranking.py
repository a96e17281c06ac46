"""The incidents of the last year: their order, their events, and which speaks for each."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from regimewatch.models.incidents.course import YEAR
from regimewatch.storage import calendar
from regimewatch.storage import report as stored
from regimewatch.storage.database import Connection
from regimewatch.storage.tables import Row
from regimewatch.tasks.incidents.stored import stored_causes
from regimewatch.tasks.present.report import stored_changes as told
from regimewatch.tasks.present.report.incidents import Incident


def incidents_of(db: Connection, as_of: date) -> list[Incident]:
    """Open ones first, and then by the largest loss."""
    days = dict(iter(stored.expected_of(db).groupby("incident_id")))
    parts = stored.incident_parts(db, YEAR)
    occasions, traced = calendar.read(db), stored_causes(db)
    found = {
        part["incident_id"]: Incident(
            part, as_of, days.get(part["incident_id"]), traced.get(part["event_id"], ()), occasions
        )
        for part in parts
        if part["incident_id"] == part["changepoint_id"]
    }
    for part in parts:
        if part["incident_id"] != part["changepoint_id"]:
            found[part["incident_id"]].deepenings.append(part)
    ranked = sorted(found.values(), key=lambda incident: incident.rank)
    events: dict[str, list[Incident]] = defaultdict(list)
    for incident in ranked:
        events[incident.change.event_id or incident.id].append(incident)
    deepened = defaultdict(list)  # an event also covers the earlier incidents that it made worse
    for incident in ranked:
        for part in incident.deepenings:
            deepened[part["event_id"]].append(incident)
    for event_id, members in events.items():
        event = list(dict.fromkeys([*leading(members), *members, *deepened[event_id]]))
        for incident in members:
            incident.event = event
    return ranked


def leading(incidents: Iterable[Incident]) -> list[Incident]:
    """For each event, the one that speaks for it: an open one, while there is any."""
    events: dict[str, dict[str, Incident]] = defaultdict(dict)
    for incident in incidents:
        members = events[incident.change.event_id or incident.id]
        if not members or incident.is_open == next(iter(members.values())).is_open:
            members[incident.id] = incident
    return [
        members[told.speaker([each.row for each in members.values()])["changepoint_id"]]
        for members in events.values()
    ]


def by_watch(incidents: Iterable[Incident]) -> dict[str, list[Incident]]:
    """Each watch's own, in their order. A watch that has none gives an empty list."""
    own = defaultdict(list)
    for incident in incidents:
        own[incident.watch].append(incident)
    return own


def without_echoes(changes: Iterable[Row], incidents: Iterable[Incident], of: str) -> list[Row]:
    """Leave out the provisional changes that an incident `of` their "watch" or "site" has told."""
    own = by_watch(incidents)
    return [
        change
        for change in changes
        if change["status"] != "provisional"
        or not any(incident.accounts_for(change) for incident in own[change[of]])
    ]
