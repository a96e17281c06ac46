"""Google's "Nth day", "Nth week" and the like, which count from each table's own start date."""

from datetime import date
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.kinds import matches
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.periods import MONTHS, count_periods, shift
from regimewatch.tasks.reader.remarks import Range, stated_range
from regimewatch.tasks.reader.table import Table

_UNITS: tuple[words.Unit, ...] = ("day", "week", "month", "hour")


def are_offsets(table: Table, column: int, texts: pa.Array, values: NDArray[np.float64]) -> bool:
    """Google pads offsets with zeros, but a spreadsheet strips those."""
    name, stated = table.header[column], stated_range(table)
    if not matches(texts, r"\d{1,6}(\.0+)?").all() or len(words.units(name)) > 1:
        return False
    if matches(texts, r"\d{4,}").all() and values.min() < 1000:
        return bool(stated or words.units(name))
    if not stated:
        return "nth" in words.tokens(name)
    if words.is_ordinal(name):
        return True
    counts_up = column == 0 and np.array_equal(np.sort(values), np.arange(len(values)))
    return counts_up and offset_unit(table, column, len(values)) not in (None, "hour")


def offset_unit(table: Table, column: int, count: int) -> words.Unit | None:
    """What the offsets count, by their name or else by how `count` of them fill the range."""
    if len(units := words.units(table.header[column])) == 1:
        return units[0]
    if not (stated := stated_range(table)):
        return None
    counts = {unit: _count(stated, unit) for unit in _UNITS}
    if counts["week"] + 1 < count < counts["day"]:
        return "day"  # with quiet days left out at the end
    return next((unit for unit in _UNITS if counts[unit] == count), None)


def read_offsets(cells: Cells, numbers: NDArray[np.float64], options: ReadOptions) -> RowTimes:
    table, (column,) = cells.table, cells.columns
    offsets, stated = numbers.astype(np.int64), stated_range(table)
    start = stated.start if stated else options.start_date
    if start is None:
        raise table.fault(0, column, "counts from a date that the file lacks. Set start_date.")
    unit = offset_unit(table, column, offsets.max() + 1) or options.period
    if unit is None:
        raise table.fault(0, column, 'may count days, weeks or months. Set period, such as "day".')
    if stated:
        late = offsets > _count(stated, unit)
        cells.refuse(late, f"lies after the end date, {stated.end}. Export the file again.")
    if unit == "hour":
        return RowTimes(np.datetime64(start, "s") + 3600 * offsets[cells.which])
    days = shift(_period_start(start, unit), offsets, unit)
    return RowTimes(days.astype("M8[s]")[cells.which], unit)


def _count(stated: Range, unit: Period | Literal["hour"]) -> int:
    if unit == "hour":
        return 24 * _count(stated, "day")
    return count_periods(_period_start(stated.start, unit), np.datetime64(stated.end), unit)


def _period_start(day: date, period: Period) -> np.datetime64:
    """Google counts calendar periods, so the first may start early. Its weeks start on Sunday."""
    if period in MONTHS:
        return np.datetime64(day.replace(month=day.month - (day.month - 1) % MONTHS[period], day=1))
    return np.datetime64(day) - np.timedelta64(day.isoweekday() % 7 if period == "week" else 0, "D")
