"""Read one file: bytes to grids, grids to tables, one table to series."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from regimewatch.tasks.errors import InputError, faults_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.assembling import dated_reading, undated_reading
from regimewatch.tasks.reader.choosing import choose_table
from regimewatch.tasks.reader.columns import choose_columns
from regimewatch.tasks.reader.dates.finding import dating_beside
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.formats.opening import SUFFIXES, read_grids
from regimewatch.tasks.reader.grid import Grid
from regimewatch.tasks.reader.layout import find_tables
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.periods import shift
from regimewatch.tasks.reader.reading import Reading
from regimewatch.tasks.reader.rows import (
    check_lone_name,
    dated_rows,
    undated_rows,
    without_blank_end,
)
from regimewatch.tasks.reader.table import Table

__all__ = ["SUFFIXES", "read_file", "read_grid"]

_DEFAULTS = ReadOptions()


def read_file(path: Path, options: ReadOptions = _DEFAULTS) -> Reading:
    """What the file says, or an InputError that gives its name, the place and the remedy."""
    with faults_of(path.name):
        limits.check_bytes(path.stat().st_size)
        grids = read_grids(path.read_bytes(), options)
        return _read([table for grid in grids for table in find_tables(grid)], options)


def read_grid(grid: Grid, options: ReadOptions) -> Reading:
    """What a table says that comes from no file, such as a query's result. It must have dates."""
    reading = _read(find_tables(grid), options)
    if reading.period is None:
        raise InputError("it has no column of dates. Select one, or set date_column.")
    return reading


def _read(tables: list[Table], options: ReadOptions) -> Reading:
    table, dating, notes = choose_table(tables, options)
    if dating is None:
        table = undated_rows(table, options)
    columns = choose_columns(table, dating, options)
    if dating:
        dating = dating_beside(table, dating, columns)
        table, dropped = dated_rows(table, dating.column, columns)
        notes += dropped
        table, times = without_blank_end(table, dating.read(table, options), columns)
        reading = dated_reading(table, times, columns, dating.columns, options)
    elif options.start_date:
        period = options.period or "day"
        days = shift(np.datetime64(options.start_date), np.arange(len(table.rows)), period)
        reading = dated_reading(
            table, RowTimes(days.astype("M8[s]"), period), columns, set(), options
        )
    else:
        reading = undated_reading(table, columns, options)
    if not (options.column or options.columns):
        check_lone_name(table, reading.values.iloc[:, 0])
        notes.insert(0, f"Read the column {' + '.join(map(repr, reading.column))}.")
    return replace(reading, notes=(*notes, *reading.notes))
