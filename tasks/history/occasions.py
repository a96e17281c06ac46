"""Keep the calendar's events: the user's file as it stands, and Google's updates as they come."""

import os
from datetime import date

from regimewatch.storage import calendar
from regimewatch.storage.calendar import Occasion
from regimewatch.storage.database import Connection
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.calendar import Calendar
from regimewatch.tasks.sources import base

_GOOGLE = "https://status.search.google.com"
_KEPT = "The stored events are used."


def refresh(db: Connection, settings: Calendar) -> tuple[list[str], list[str]]:
    """Gives the problems, which the user can mend, and the notes. Neither costs what is stored."""
    problems, notes = [], []
    try:
        calendar.replace(db, "file", _from_file(settings))
    except InputError as error:
        problems.append(f"{error} {_KEPT}")
    if settings.ranking_updates:
        # The feed holds only the last ten.
        known = {each.key: each for each in calendar.read(db) if each.origin == "google"}
        try:
            known |= {each.key: each for each in _ranking_updates()}
        except InputError as error:
            notes.append(f"calendar: {error} {_KEPT}")
        calendar.replace(db, "google", list(known.values()))
    return problems, notes


def _from_file(settings: Calendar) -> list[Occasion]:
    if settings.events is None:
        return []
    from regimewatch.tasks.reader.occasions import read_occasions

    found = read_occasions(settings.events)
    return [Occasion("file", str(place), *event) for place, event in enumerate(found, start=1)]


def _ranking_updates() -> list[Occasion]:
    import requests

    address = os.environ.get("REGIMEWATCH_RANKING_UPDATES_URL", "").strip() or _GOOGLE
    try:
        reply = requests.get(f"{address.rstrip('/')}/incidents.json", timeout=base.TIMEOUT)
        reply.raise_for_status()
        return [
            Occasion(
                "google",
                str(each["id"]),
                date.fromisoformat(each["begin"][:10]),
                date.fromisoformat(each["end"][:10]) if each.get("end") else None,
                f"Google: {each['external_desc']}",
            )
            for each in reply.json()
            if each.get("service_name") == "Ranking"
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("Google's list of ranking updates is not in the known form.") from None
    except requests.RequestException:
        raise InputError("Google's list of ranking updates could not be fetched.") from None
