"""What a file says about itself: its range of dates, its day of export and its tool."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.table import Table

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/]?(\d\d)[-/]?(\d\d)(?!\d)")
_EXPORTED = re.compile(r"\W*(taken_at|(exported|generated|downloaded)([ _](on|at))?)\W+\d", re.I)
_GOOGLE = re.compile(r"# -{40}|# (.*: )?20\d{6}(-20\d{6})?")

# Names that only these tools give their columns.
_OMITTING_TOOLS = {
    "Matomo": [{"nbvisits"}],
    "GitHub": [{"timeiso8601"}, {"timestamp", "count", "uniques"}],
    "Plausible": [{"date", "visitors", "bounces"}],
    "Wikimedia": [{"project", "granularity", "timestamp"}],
    "Google Analytics": [{"gadate"}, {"date", "activeusers"}, {"datehouryyyymmddhh"}],
}


class Range(NamedTuple):
    start: date
    end: date


def stated_range(table: Table) -> Range | None:
    """The range in the nearest comments above, which Google words in the user's language."""
    ends: list[date] = []
    for remark in reversed(table.remarks):
        days = _days(remark) if remark.startswith("#") and not _EXPORTED.match(remark) else []
        ends = days[:2] if len(days) > 1 else days + ends
        if len(ends) == 2:
            return Range(*ends) if ends[0] <= ends[1] else None
    return None


def exported_on(table: Table) -> date | None:
    stamps = (remark for remark in table.remarks if _EXPORTED.match(remark))
    return next((day for remark in stamps for day in _days(remark)), None)


def is_from_google(table: Table) -> bool:
    return any(map(_GOOGLE.fullmatch, table.remarks))


def omitting_tool(table: Table) -> str | None:
    """The tool that wrote the table, if it is one that leaves out periods without traffic."""
    if is_from_google(table):
        return "Google Analytics"
    has_visits = words.Metric.SESSIONS in map(words.metric, table.header)
    if has_visits and any(map(words.is_actions, table.header)):
        return "Matomo"
    names = set(map(words.key, table.header))
    return next(
        (tool for tool, marks in _OMITTING_TOOLS.items() if any(mark <= names for mark in marks)),
        None,
    )


def _days(remark: str) -> list[date]:
    days = []
    for parts in _DAY.findall(remark):
        with suppress(ValueError):  # an account's number
            days.append(date(*map(int, parts)))
    return days
