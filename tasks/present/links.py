"""Addresses within the report. They hold a name or an id, so they outlast the night."""

from urllib.parse import quote


def to_watch(watch: str) -> str:
    """The part after the report's own address."""
    # Chat services read markup in "_" and "~", and leave a last "." out of a link.
    name = quote(watch).replace("_", "%5F").replace("~", "%7E")
    return "#watch=" + (name[:-1] + "%2E" if name.endswith(".") else name)


def to_change(watch: str, incident_id: str | None) -> str:
    """The incident that a change is a part of, or else its watch."""
    return f"#incident={incident_id}" if incident_id else to_watch(watch)
