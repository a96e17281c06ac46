"""Which columns date a table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.clock import read_clock, settle_midnights
from regimewatch.tasks.reader.dates.numeric import number_reader
from regimewatch.tasks.reader.dates.row_times import Reader, RowTimes
from regimewatch.tasks.reader.dates.stamps import read_parts, read_stamps
from regimewatch.tasks.reader.dates.weeks import are_weeks, read_weeks
from regimewatch.tasks.reader.kinds import CellKind, matches
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.table import Table

_SEARCHED = 50  # columns at either end; a wide table has its dates there
_MONTH_AND_YEAR = r"[\pL\pM]{3,}\.?( de)? (19|20)\d\d"


@dataclass(frozen=True)
class Dating:
    column: int
    reader: Reader
    parts: tuple[int, ...] = ()  # such as month and day, where `column` holds only the year
    clock: int | None = None

    @property
    def columns(self) -> set[int]:
        return {at for at in (self.column, *self.parts, self.clock) if at is not None}

    def read(self, table: Table, options: ReadOptions) -> RowTimes:
        if self.parts:
            times = read_parts(table, self.column, self.parts, options)
        else:
            times = self.reader(Cells.of(table, self.column), options)
        stamps = times.stamps
        if self.clock is not None:
            stamps = stamps.astype("M8[D]") + read_clock(Cells.of(table, self.clock))
        return replace(times, stamps=settle_midnights(stamps))


def find_dating(table: Table, date_column: str | None) -> Dating | None:
    if date_column is not None:
        if len(found := table.find(date_column)) != 1:
            return None
        return _dating(table, found[0], _reader(table, found[0], named=True) or read_stamps)
    width = len(table.header)
    if width == 1:
        return None
    readers = {
        column: reader
        for column, name in enumerate(table.header)
        if min(column, width - column) < _SEARCHED
        and (reader := _reader(table, column, words.names_dates(name)))
    }
    best = max(readers, key=lambda column: _merit(table, column), default=None)
    return None if best is None else _dating(table, best, readers[best])


def dating_beside(table: Table, dating: Dating, columns: Sequence[int]) -> Dating:
    """Where tables stand side by side, values go with the nearest dates to their left."""
    starts = [
        column
        for column, kind in enumerate(table.kinds)
        if kind == CellKind.DATE
        and (table.header[column] == table.header[dating.column] or _opens_table(table, column))
    ]
    owners = {max((at for at in starts if at < column), default=None) for column in columns}
    if len(starts) < 2 or not table.header[dating.column]:
        return dating
    if len(owners) > 1:
        raise InputError("its columns have different date columns. Read one at a time with column.")
    owner = owners.pop()
    return dating if owner in (None, dating.column) else Dating(owner or 0, read_stamps)


def _opens_table(table: Table, column: int) -> bool:
    return column == 0 or (
        table.kinds[column - 1] == CellKind.EMPTY and not table.header[column - 1]
    )


def _reader(table: Table, column: int, named: bool) -> Reader | None:
    if are_weeks(table, column):
        return read_weeks
    match table.kinds[column]:
        case CellKind.DATE:
            return read_stamps
        case CellKind.NUMBER if named or words.metric(table.header[column]) is None:
            return number_reader(table, column, named)
        case CellKind.TEXT:
            dated = matches(table.sampled(column), r"[^/].*\d.*" if named else _MONTH_AND_YEAR)
            return read_stamps if dated.mean() > 0.5 else None
    return None


def _merit(table: Table, column: int) -> tuple[bool, bool, bool, bool, int]:
    """A day of export is the same in every row, and a year or a month varies less than a day."""
    variety = len(np.unique(table.sample[:, column]))
    name = table.header[column]
    is_named = not name or words.names_dates(name)
    is_plain = not name or words.is_time(name) or bool(words.units(name))  # not "Release date"
    return variety > 1, table.kinds[column] != CellKind.TEXT, is_named, is_plain, variety


def _dating(table: Table, column: int, reader: Reader) -> Dating:
    """With the columns that hold the month, the day or the time apart from this one."""
    names = dict(enumerate(table.header[:_SEARCHED]))
    units = {words.unit(name): at for at, name in names.items() if at != column}
    times = [
        at
        for at, name in names.items()
        if table.kinds[at] == CellKind.CLOCK and words.is_time(name)
    ]
    clock = units.get("hour", times[0] if times else None)
    if words.unit(table.header[column]) != "year":
        return Dating(column, reader, clock=clock)
    parts = [units[unit] for unit in ("month", "quarter", "week") if unit in units][:1]
    if "month" in units and "day" in units:
        parts.append(units["day"])
    return Dating(column, reader, tuple(parts), clock)
