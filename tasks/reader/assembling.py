"""A table's chosen columns as series."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.models.periods import spacing_of
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import limits, remarks, splitting
from regimewatch.tasks.reader.combining import Rows, combine_rows
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.edges import find_edges
from regimewatch.tasks.reader.numbers import read_numbers
from regimewatch.tasks.reader.omissions import with_omissions
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.periods import Days, count_periods, date_index
from regimewatch.tasks.reader.reading import Reading
from regimewatch.tasks.reader.table import Table, listed


def undated_reading(table: Table, columns: list[int], options: ReadOptions) -> Reading:
    values, names = _values(table.only(splitting.kept_rows(table, options)), columns, options)
    frame = pd.DataFrame(values.T, columns=names, copy=False)
    notes = ("It has no dates, so rows count from 0; start_date gives them dates.",)
    return Reading(frame, _kept(table, columns, options), notes)


def dated_reading(
    table: Table, times: RowTimes, columns: list[int], taken: set[int], options: ReadOptions
) -> Reading:
    """`taken` are the columns that date the rows."""
    slots, distinct = pd.factorize(times.stamps.astype("M8[D]").view(np.int64), sort=True)
    days = distinct.view("M8[D]")
    period = times.period or _period(days, options.period)
    # The file's range, and whether it is whole, show in all its rows, not only in those kept.
    every_row = Rows(table, times.stamps, slots, *_values(table, columns, options))
    rows = every_row.only(splitting.kept_rows(table, options))
    pages: list[str] = []
    if options.dimensions:
        page, pages = splitting.parts(rows.table, options)
        rows = replace(rows, slots=page * len(days) + rows.slots)
        taken = taken | {table.column(name, "split_by") for name in options.dimensions}
    limits.check_series(len(pages or columns), count_periods(days[0], days[-1], period))

    combined, notes = combine_rows(rows, len(days) * (len(pages) or 1), taken, options.combine)
    values = combined.reshape(-1, len(days)).T
    stated = remarks.stated_range(table)
    first_whole, last_whole = find_edges(times, every_row.values, days, period, stated)
    reading = Reading(
        values=pd.DataFrame(values, date_index(days), pages or rows.names, copy=False),
        column=_kept(table, columns, options),
        notes=tuple(notes),
        period=period,
        first_whole=first_whole,
        last_whole=last_whole,
        exported_on=remarks.exported_on(table),
    )
    return with_omissions(reading, rows, every_row, period, options)


def _period(days: Days, given: Period | None) -> Period:
    if given is None:
        return spacing_of(days).period
    if len(days) > count_periods(days[0], days[-1], given) + 1:
        raise InputError(f"it has several dates in a {given}. Remove period, which sums nothing.")
    return given


def _values(
    table: Table, columns: list[int], options: ReadOptions
) -> tuple[NDArray[np.float64], list[str]]:
    """A row of values for each name: the columns if each is a series, or else their sum."""
    names = [table.names[column] for column in columns]
    limits.check_series(len(names))
    uses = Counter(table.names)
    if twice := [name for name in dict.fromkeys(names) if uses[name] > 1]:
        raise InputError(f"several columns are named {listed(twice)}. Rename all but one.")
    values = read_numbers(table, columns, options.decimal)
    known = np.isfinite(values).sum(axis=1) > 0
    if not (known.any() if options.columns else known.all()):
        raise InputError(f"its column {names[known.argmin()]!r} is empty. Set column to another.")
    if options.columns:
        return values[known], [name for name, keep in zip(names, known, strict=True) if keep]
    return values.sum(axis=0, keepdims=True), [" + ".join(names)]


def _kept(table: Table, columns: list[int], options: ReadOptions) -> tuple[str, ...]:
    return () if options.columns else tuple(table.names[column] for column in columns)
