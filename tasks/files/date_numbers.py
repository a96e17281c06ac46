"""Dates written as bare numbers: 20240131, years, offsets, serials and Unix times."""

from collections.abc import Callable
from datetime import date
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.tasks.files import words
from regimewatch.tasks.files.kinds import matches, plain
from regimewatch.tasks.files.options import Period, ReadOptions
from regimewatch.tasks.files.periods import MONTHS, count_periods, shift
from regimewatch.tasks.files.remarks import stated_range
from regimewatch.tasks.files.stamps import timeline_of_texts
from regimewatch.tasks.files.table import Table
from regimewatch.tasks.files.timeline import DAY, Timeline

Reader = Callable[[Table, int, ReadOptions], Timeline]

_YEAR_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_COMPACT = rf"{_YEAR_MONTH}(0[1-9]|[12]\d|3[01])(([01]\d|2[0-3])([0-5]\d){{0,2}})?(\.0+)?"
_PLAIN = r"\d+(\.\d+)?([eE]\+?\d+)?"
_SERIAL_ZERO = np.datetime64("1899-12-30", "s")


def number_reader(table: Table, column: int, named: bool) -> Reader | None:
    """How to read this column as dates, if its numbers and its name show that it holds them.

    Counts can look like years, serials or Unix times, so those need a name or steady steps.
    """
    codes = pd.unique(table.codes(column)[:100_000])
    texts = plain(table.grid.texts.take(codes))
    texts = texts.filter(matches(texts, _PLAIN))
    if not len(texts):
        return None
    name, values = table.header[column], np.asarray(texts.cast(pa.float64()))
    steps = np.abs(np.diff(values))
    step = np.median(steps) if len(steps) > 1 and (column == 0 or not name) else None
    if "week" in words.units(name) and matches(texts, r"(19|20)\d\d[0-5]\d").all():
        return _year_weeks
    if matches(texts, _COMPACT).mean() > 0.9 and (named or len(texts) > 2):
        return _compact
    if named and matches(texts, _YEAR_MONTH).all():
        return _compact
    if _are_offsets(table, column, texts, values):
        return _offsets
    if matches(texts, r"(1\d|2[01])\d\d(\.0+)?").all() and (named or step == 1):
        return _years
    if 10_000 < values.min() <= values.max() < 80_000 and (named or step in (1, 7, 31)):
        return _serials
    if values.min() > 1e8 and (named or (step and step % 3600 == 0)):
        return _unix_times
    return None


def offset_unit(table: Table, column: int, count: int) -> str | None:
    """What "Nth day" counts, from its name or else from how `count` of them fill the range."""
    if len(units := words.units(table.header[column])) == 1:
        return units[0]
    if not (stated := stated_range(table)):
        return None
    counts = {unit: _count(stated, unit) for unit in ("day", "week", "month", "hour")}
    fitting = [unit for unit, expected in counts.items() if count == expected]
    if not fitting and counts["week"] + 1 < count < counts["day"]:
        return "day"  # with quiet days left out at the end
    return fitting[0] if fitting else None


def _count(stated: tuple[date, date], unit: str) -> int:
    if unit == "hour":
        return 24 * _count(stated, "day")
    period = cast(Period, unit)
    return count_periods(_period_start(stated[0], period), np.datetime64(stated[1]), period)


def _are_offsets(table: Table, column: int, texts: pa.Array, values: NDArray[np.float64]) -> bool:
    """GA4 pads offsets to four digits, and a spreadsheet strips that."""
    name, stated = table.header[column], stated_range(table)
    if not matches(texts, r"\d{1,5}(\.0+)?").all() or len(words.units(name)) > 1:
        return False
    if matches(texts, r"\d{4}").all() and values.min() < 1000:
        return bool(stated or words.units(name))
    if not stated:
        return "nth" in words.tokens(name)
    if words.is_ordinal(name):
        return True
    counts_up = np.array_equal(np.sort(values), np.arange(len(values)))
    return (
        column == 0
        and counts_up
        and offset_unit(table, column, len(values)) in ("day", "week", "month")
    )


def _numbers(table: Table, column: int) -> NDArray[np.float64]:
    which, texts = table.distinct(column)
    texts = plain(texts)
    if (unfit := ~matches(texts, _PLAIN)).any():
        raise table.fault(int(unfit[which].argmax()), column, "is not a date. Correct the cell.")
    return np.asarray(texts.cast(pa.float64()))[which]


def _respelled(
    table: Table, column: int, options: ReadOptions, spell: Callable[[str], str]
) -> Timeline:
    which, texts = table.distinct(column)
    spelled = [spell(text.partition(".")[0]) for text in plain(texts).to_pylist()]
    return timeline_of_texts(table, column, which, pa.array(spelled), options)


def _compact(table: Table, column: int, options: ReadOptions) -> Timeline:
    def spell(text: str) -> str:
        day = "-".join(filter(None, (text[:4], text[4:6], text[6:8])))
        return f"{day} {text[8:10]}:{text[10:12] or '00'}:{text[12:] or '00'}" if text[8:] else day

    return _respelled(table, column, options, spell)


def _year_weeks(table: Table, column: int, options: ReadOptions) -> Timeline:
    if "iso" not in words.key(table.header[column]):
        raise table.fault(
            0,
            column,
            "is a week's number, and tools number weeks differently. Export dates or ISO weeks.",
        )
    return _respelled(table, column, options, lambda text: f"{text[:4]}-w{text[4:]}")


def _years(table: Table, column: int, options: ReadOptions) -> Timeline:
    return Timeline(_respelled(table, column, options, lambda text: f"{text}-1-1").stamps, "year")


def _serials(table: Table, column: int, _: ReadOptions) -> Timeline:
    return Timeline(_SERIAL_ZERO + (_numbers(table, column) * DAY).round().astype(np.int64))


def _unix_times(table: Table, column: int, _: ReadOptions) -> Timeline:
    values = _numbers(table, column)
    while values.max() > 7e9:  # past the year 2190, so milliseconds or finer
        values = values / 1000
    return Timeline(values.round().astype(np.int64).astype("M8[s]"))


def _offsets(table: Table, column: int, options: ReadOptions) -> Timeline:
    offsets = _numbers(table, column).astype(np.int64)
    stated = stated_range(table)
    start = stated[0] if stated else options.start_date
    if start is None:
        raise table.fault(
            0, column, "counts from a date that the file does not give. Set start_date."
        )
    unit = offset_unit(table, column, offsets.max() + 1) or options.period
    if unit is None:
        raise table.fault(0, column, 'may count days, weeks or months. Set period, such as "day".')
    if stated and offsets.max() > _count(stated, unit):
        raise table.fault(
            int(offsets.argmax()),
            column,
            f"lies after the end date, {stated[1]}. Export the file again.",
        )
    if unit == "hour":
        return Timeline(np.datetime64(start, "s") + offsets * 3600)
    period = cast(Period, unit)
    return Timeline(shift(_period_start(start, period), offsets, period).astype("M8[s]"), period)


def _period_start(day: date, period: Period) -> np.datetime64:
    """Google counts calendar periods, so the first may start early. Its weeks start on Sunday."""
    if period in MONTHS:
        return np.datetime64(day.replace(month=day.month - (day.month - 1) % MONTHS[period], day=1))
    return np.datetime64(day) - (day.isoweekday() % 7 if period == "week" else 0)
