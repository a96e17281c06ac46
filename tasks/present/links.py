"""Addresses within the report. They hold a name or an id, so they outlast the night."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from regimewatch.tasks.present.messages import Message


def to_watch(watch: str) -> str:
    """The part after the report's own address."""
    # Chat services read markup in "_" and "~", and leave a last "." out of a link.
    name = quote(watch).replace("_", "%5F").replace("~", "%7E")
    return "#watch=" + (name[:-1] + "%2E" if name.endswith(".") else name)


def to_change(watch: str, incident_id: str | None) -> str:
    """The incident that a change is a part of, or else its watch."""
    return f"#incident={incident_id}" if incident_id else to_watch(watch)


def linked(messages: Sequence[Message], report_url: str | None) -> list[Message]:
    """Each message with a last line that leads to its subject, if the report has an address."""
    return [
        replace(m, text=f"{m.text}\nIn the report: {report_url}{_place(m)}") if report_url else m
        for m in messages
    ]


def _place(message: Message) -> str:
    """Nothing for news of several things, or of a source: that is on the first page."""
    changes = [alert.change for alert in message.alerts]
    if len({change and (change.event_id or change.changepoint_id) for change in changes}) > 1:
        return ""
    lead = next((c for c in changes if c and c.watch == message.chart), changes[0])
    return to_change(lead.watch, lead.incident_id) if lead else ""
