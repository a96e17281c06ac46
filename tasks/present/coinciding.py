"""What else happened at a change's date. It is named as coinciding, never as the cause."""

from collections.abc import Sequence
from datetime import date

from regimewatch.storage.calendar import LEAD, Occasion
from regimewatch.tasks.incidents.state import Label, Tracked
from regimewatch.tasks.present.subjects import inert
from regimewatch.tasks.present.wording import count

_MOST = 3


def coinciding(change: Tracked, calendar: Sequence[Occasion], is_return: bool) -> str:
    """Such as 'It began a day after "Release 4.2".', or nothing."""
    dates: list[Label] = (
        [change.return_date] * 3 if is_return else [change.date, change.earliest, change.latest]
    )
    if not isinstance(dates[0], date):
        return ""
    day, earliest, latest = (date.fromordinal(each.toordinal()) for each in dates)
    found = [each for each in calendar if each.coincides(earliest, latest)]
    told = sorted(_relation(each, day, earliest) for each in found)
    if not told:
        return ""
    more = f", and near {count(len(told) - _MOST, 'other event')}" if len(told) > _MOST else ""
    listed = ", and ".join(dict.fromkeys(words for _, words in told[:_MOST]))
    return f"It {'came back' if is_return else 'began'} {listed}{more}."


def _relation(occasion: Occasion, day: date, earliest: date) -> tuple[int, str]:
    """How many days lie between the two, and that in words."""
    name, end = f'"{inert(occasion.name)}"', occasion.end_date
    if occasion.date >= earliest - LEAD:
        start = name if end == occasion.date else f"the start of {name}"
        return abs((day - occasion.date).days), _offset((day - occasion.date).days, start)
    if end is not None and end < day:
        return (day - end).days, _offset((day - end).days, f"the end of {name}")
    return (day - occasion.date).days, f"during {name}"


def _offset(days: int, what: str) -> str:
    if not days:
        return f"on the day of {what}"
    span = "a day" if abs(days) == 1 else f"{abs(days)} days"
    return f"{span} {'after' if days > 0 else 'before'} {what}"
