"""A table's chosen columns as series."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import limits, remarks
from regimewatch.tasks.files.combining import Rows, are_counts, combine_rows
from regimewatch.tasks.files.edges import edges_of_hours, edges_of_periods
from regimewatch.tasks.files.numbers import read_numbers
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.periods import count_periods, date_index, infer_period
from regimewatch.tasks.files.reading import Reading
from regimewatch.tasks.files.table import Table, listed
from regimewatch.tasks.files.timeline import Timeline


def undated_reading(table: Table, columns: list[int], options: ReadOptions) -> Reading:
    values, names = _values(table, columns, options)
    frame = pd.DataFrame(values.T, columns=names, copy=False)
    return Reading(
        frame, _kept(table, columns, options), ("It has no dates, so rows count from 0.",)
    )


def dated_reading(
    table: Table, timeline: Timeline, columns: list[int], taken: set[int], options: ReadOptions
) -> Reading:
    """`taken` are the columns that date the rows."""
    series, pages = np.zeros(1, np.intp), None
    if options.split_by:
        split = table.column(options.split_by, "split_by")
        series, pages = _pages(table, split)
        taken = taken | {split}
    day, days = pd.factorize(timeline.stamps.astype("M8[D]").view(np.int64), sort=True)
    days = days.view("M8[D]")
    period = timeline.period or options.period or infer_period(days)
    limits.check_series(
        len(pages or columns), max(len(days), count_periods(days[0], days[-1], period))
    )

    values, names = _values(table, columns, options)
    rows = Rows(table, timeline.stamps, series * len(days) + day, values)
    size = len(days) * (len(pages) if pages else 1)
    combined, notes = combine_rows(rows, size, names, taken, options.combine)
    frame = pd.DataFrame(
        combined.reshape(-1, len(days)).T, date_index(days), pages or names, copy=False
    )

    stated = remarks.stated_range(table)
    if len(pd.unique(timeline.stamps.view(np.int64))) > 1.5 * len(days):
        first_whole, last_whole = edges_of_hours(timeline.stamps, values)
    else:
        first_whole, last_whole = edges_of_periods(days, period, stated, timeline.last_day)
    reading = Reading(
        frame,
        _kept(table, columns, options),
        tuple(notes),
        period,
        first_whole,
        last_whole,
        remarks.exported_on(table),
        stated[1] if stated else None,
    )
    return _with_omitted(reading, rows, are_counts(values, names), options)


def _values(
    table: Table, columns: list[int], options: ReadOptions
) -> tuple[NDArray[np.float64], list[str]]:
    """A row of values for each name: the columns if each is a series, or else their sum."""
    names = [table.names[column] for column in columns]
    limits.check_series(len(names))
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"several columns are named {listed(twice)}. Rename all but one.")
    values = read_numbers(table, columns, options.decimal)
    known = ~np.isnan(values).all(axis=1)
    if not (known.any() if options.columns else known.all()):
        raise InputError(
            f"the column {names[known.argmin()]!r} has no values. Set column to another."
        )
    if options.columns:
        return values[known], [name for name, keep in zip(names, known, strict=True) if keep]
    return values.sum(axis=0, keepdims=True), [" + ".join(names)]


def _kept(table: Table, columns: list[int], options: ReadOptions) -> tuple[str, ...]:
    return () if options.columns else tuple(table.names[column] for column in columns)


def _pages(table: Table, column: int) -> tuple[NDArray[np.intp], list[str]]:
    which, texts = table.distinct(column)
    limits.check_series(len(texts))
    order, pages = pd.factorize(
        np.array([text or "(not set)" for text in texts.to_pylist()], object), sort=True
    )
    return order[which], list(pages)


def _with_omitted(reading: Reading, rows: Rows, counts: bool, options: ReadOptions) -> Reading:
    """Settle how periods without a row are read, and say so if there are any."""
    tool = remarks.omitting_tool(rows.table) if counts else None
    omitted = options.omitted or ("zero" if tool else "missing")
    frame = reading.values
    has_row = np.zeros((len(rows.values), frame.size // len(rows.values)), bool)
    has_row[:, rows.slots] = True
    has_row = has_row.reshape(frame.shape[::-1]).T
    reading = replace(reading, omitted=omitted, blank=has_row & frame.isna().to_numpy())
    assert reading.period is not None
    days = frame.index.to_numpy()
    complete = has_row.all() and count_periods(days[0], days[-1], reading.period) <= len(days)
    if complete or options.omitted or not counts:
        return reading
    cause = f"as zero, since {tool} omits quiet ones" if tool else "as missing"
    other = "missing" if tool else "zero"
    note = f'{reading.period.capitalize()}s without a row are read {cause}; omitted = "{other}" changes that.'
    return replace(reading, notes=(*reading.notes, note))
