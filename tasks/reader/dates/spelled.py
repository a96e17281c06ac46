"""Dates written out. A column is read in one order of day, month and year, never cell by cell."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.tasks.reader.dates.ambiguity import choose_order
from regimewatch.tasks.reader.dates.damage import DateError, check_strays, check_swapped
from regimewatch.tasks.reader.dates.months import find_months
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.periods import Days
from regimewatch.tasks.reader.remarks import Range

_NUMBERS = re.compile(r"\d+")
_WORDS = re.compile(r"[^\d\s.,/'()-]{2,}")
_WEEK = re.compile(r"(\d{4})[- ]?w(\d\d?)")
_QUARTER = re.compile(r"(?P<year>\d{4})[- ]?q(?P<n>[1-4])|q(?P<m>[1-4])[- /]?(?P<later>\d{4})")
_MONTH_OF_SHORT_YEAR = re.compile(r"\D+(-| ?')\d\d")  # a spreadsheet's "Jan-24"
_LEAP_YEAR = 2000

Parts = tuple[int | None, int, int]


@dataclass(frozen=True)
class _Cell:
    numbers: list[str]
    month: int | None = None

    @property
    def is_partial(self) -> bool:
        return len(self.numbers) + bool(self.month) < 3

    @property
    def has_long_year(self) -> bool:
        return any(len(number) == 4 for number in self.numbers)

    def parts(self, order: str) -> Parts | None:
        """Year, month and day. A year of four digits and a month's name overrule the order."""
        long = [number for number in self.numbers if len(number) == 4]
        short = [int(number) for number in self.numbers if len(number) <= 2]
        if len(long) > 1 or len(long) + len(short) < len(self.numbers):
            return None
        if long:
            order = "md" if self.numbers[0] == long[0] else order.replace("y", "")
        if self.month:
            order = order.replace("m", "")
        if len(short) == len(order) - 1:
            order = order.replace("d" if long else "y", "")
        if len(short) != len(order):
            return None
        found = dict(zip(order, short, strict=True))
        year = int(long[0]) if long else _full_year(found["y"]) if "y" in found else None
        return year, self.month or found["m"], found.get("d", 1)


def parse_dates(
    texts: list[str], options: ReadOptions, stated: Range | None
) -> tuple[Days, Period | None]:
    """The day of each lower-case text, and the period if the spelling shows one."""
    texts, period = _spell_out_periods(texts, options)
    cells = _cells(texts)
    year = options.year or (stated.start.year if stated else None)
    readings = {
        order: _days([cell.parts(order) for cell in cells], year or _LEAP_YEAR)
        for order in _orders(texts, cells, options.day_first)
    }
    valid = [days for days in readings.values() if not np.isnat(days).any()]
    if not valid:
        nearest = min(readings.values(), key=lambda days: np.isnat(days).sum())
        hint = "" if options.day_first is None else ", or change day_first"
        problem = f"is not a date written like the others. Correct the cell{hint}."
        raise DateError(int(np.isnat(nearest).argmax()), problem)
    lacking = _lacking_part(cells)
    if lacking == "year" and year is None:
        raise DateError(0, "has no year. Set year to that of the file's earliest date.")
    days = choose_order(valid, stated, options.day_first, all(cell.month for cell in cells))
    check_swapped(texts, days)
    check_strays(days)
    return days, "month" if lacking == "day" else period


def in_common_era(texts: list[str], names: list[str]) -> list[str]:
    """Thailand counts 543 years ahead, so that its 67 is 2567, which is 2024."""
    if re.search("[ก-๛]", "".join((*names, texts[0]))):
        texts = [re.sub(r"(?<=[-/. ])([4-7]\d)$", r"25\1", text) for text in texts]
    elif all(re.fullmatch(r"\d\d?[-/.]\d\d?[-/.](6\d|7[0-2])", text) for text in texts):
        raise DateError(0, "may be in the 1900s, or a Buddhist year. Write years in four digits.")
    return [re.sub(r"\b25\d\d\b", lambda year: str(int(year[0]) - 543), text) for text in texts]


def _lacking_part(cells: list[_Cell]) -> str | None:
    """What the dates leave out. One that alone lacks its day may be a month's subtotal."""
    parts = [("day" if c.has_long_year else "year") if c.is_partial else None for c in cells]
    if len(set(parts)) > 1:
        index = next(index for index, part in enumerate(parts) if part)
        raise DateError(index, f"has no {parts[index]}, unlike the others. Correct the cell.")
    return parts[0]


def _spell_out_periods(texts: list[str], options: ReadOptions) -> tuple[list[str], Period | None]:
    if all(weeks := [_WEEK.fullmatch(text) for text in texts]):
        return [_monday(int(week[1]), int(week[2])) for week in weeks if week], "week"
    if all(quarters := [_QUARTER.fullmatch(text) for text in texts]):
        starts = ((q["year"] or q["later"], int(q["n"] or q["m"])) for q in quarters if q)
        return [f"{year}-{3 * quarter - 2}-1" for year, quarter in starts], "quarter"
    if options.year is None and all(map(_MONTH_OF_SHORT_YEAR.fullmatch, texts)):
        # In "Jan-24" the number would be a day if it changed more often than the month.
        months = [text[:-2] for text in texts]
        if all(first != second for first, second in pairwise(months)):
            return [f"{text[:-2]}{_full_year(int(text[-2:]))}" for text in texts], "month"
    return texts, None


def _monday(year: int, week: int) -> str:
    try:
        return date.fromisocalendar(year, week, 1).isoformat()
    except ValueError:
        return ""


def _cells(texts: list[str]) -> list[_Cell]:
    """Words matter only where fewer than three numbers leave the month to be named."""
    cells = [_Cell(_NUMBERS.findall(text)) for text in texts]
    worded = [at for at, cell in enumerate(cells) if cell.is_partial and _WORDS.search(texts[at])]
    months = find_months([_WORDS.findall(texts[at]) for at in worded]) if worded else []
    for at, month in zip(worded, months, strict=True):
        cells[at] = _Cell(cells[at].numbers if month else [], month)
    return cells


def _orders(texts: list[str], cells: list[_Cell], day_first: bool | None) -> list[str]:
    """The orders that the texts allow. Year, month, day is a rival only for years like 24."""
    east_asian = re.search("[月월]", texts[0])
    if east_asian or all(cell.numbers and len(cell.numbers[0]) == 4 for cell in cells):
        return ["ymd"]
    if day_first:
        return ["dmy"]
    year_first = [] if any(cell.has_long_year for cell in cells) else ["ymd"]
    if all(cell.month for cell in cells):  # then "mdy" and "dmy" are the same
        return [*year_first, "dmy"] if texts[0][0].isdigit() else ["dmy"]
    return ["mdy", *year_first] if day_first is False else ["dmy", "mdy", *year_first]


def _full_year(year: int) -> int:
    return 2000 + year if 2000 + year <= date.today().year + 10 else 1900 + year


def _days(parts: list[Parts | None], first_year: int) -> Days:
    """NaT where the parts make no day."""
    filled = [(0, 0, 0) if part is None else (part[0] or 0, *part[1:]) for part in parts]
    years, months, days = np.array(filled).T
    if not years.any():
        years = _running_years(months * 31 + days, first_year)
    starts = ((years - 1970) * 12 + months - 1).astype("M8[M]")
    result = starts.astype("M8[D]") + (days - 1)
    real = (result.astype("M8[M]") == starts) & (months >= 1) & (months <= 12)
    return np.where(real & (years >= 1000) & (years <= 2200), result, np.datetime64("NaT", "D"))


def _running_years(places: NDArray[np.int64], first_year: int) -> NDArray[np.int64]:
    """Years for these places in the year, which may cross one New Year. 0 if out of order."""
    steps = np.diff(places)
    leaps = np.flatnonzero(np.abs(steps) > 186)
    one_way = len(steps) > 1 and abs(np.sign(steps).sum()) == len(steps)
    if one_way or not len(leaps):
        return np.full(len(places), first_year)
    after = np.arange(len(places)) > leaps[0]
    later = after if steps[leaps[0]] < 0 else ~after
    return np.where(len(leaps) == 1, first_year + later, 0)
