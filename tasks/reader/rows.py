"""Which rows of a table are observations, and which are totals, notes or damage."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.kinds import CellKind, matches
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.remarks import stated_range
from regimewatch.tasks.reader.table import Table, encoding_hint, listed

_MOST_SUMMARIES = 6  # rows such as total, mean and maximum, at either end
# Words and then a number, but not a year or one digit, as in "Users 2024" and "Site 1".
_WORDED_VALUE = re.compile(r"\D+(?!(?:19|20)\d\d$)(\d+\.\d+(?:[eE][-+]?\d+)?|\d{2,})")


def dated_rows(table: Table, date_column: int, columns: Sequence[int]) -> tuple[Table, list[str]]:
    """Without totals and notes. A value that lacks its date is never dropped from the middle."""
    _check_end(table, date_column)
    dates = Cells.of(table, date_column)
    is_date = (dates.kinds >= CellKind.ERROR)[dates.which]
    # Text with a digit may be a date in a rare spelling, or a note such as "Total for 30 days".
    has_digit = matches(dates.texts, r".*\d.*")
    others = np.flatnonzero(~is_date)
    valued = others[(table.cell_kinds(others, columns) == CellKind.NUMBER).any(axis=1)]
    unexplained = np.array([row for row in valued if not _is_total(table, row)], int)
    is_date[unexplained] = has_digit[dates.which[unexplained]]
    if not is_date.any():
        raise table.fault(0, date_column, "is not a date. Set date_column to the column of dates.")

    first, last = np.flatnonzero(is_date)[[0, -1]]
    for row in unexplained[~is_date[unexplained]]:
        leads = row < first <= _MOST_SUMMARIES
        trails = row > last >= len(is_date) - 1 - _MOST_SUMMARIES
        if not (leads or trails):
            problem = "is not a date, yet the row has a value. Give it its date, or delete it."
            raise table.fault(row, date_column, problem)
    dropped = [table.place(row) for row in valued[~is_date[valued]][:_MOST_SUMMARIES]]
    notes = [f"Left out as a total, having no date: {', '.join(dropped)}."] if dropped else []
    return _check_widths(table.only(is_date)), notes


def without_blank_end(
    table: Table, times: RowTimes, columns: Sequence[int]
) -> tuple[Table, RowTimes]:
    """Dates filled in ahead of their values would pass for the file's last, and make that whole."""
    days = times.stamps.astype("M8[D]")

    def are_filled(rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.asarray((table.cell_kinds(rows, columns) > CellKind.MISSING).any(axis=1))

    if are_filled(np.flatnonzero(days == days.max())).any():
        return table, times
    filled = days[are_filled(np.arange(len(days)))]
    keep = days <= (filled if len(filled) else days).max()
    return table.only(keep), replace(times, stamps=times.stamps[keep])


def undated_rows(table: Table, options: ReadOptions) -> Table:
    """Rows that may be taken to follow each other in time, without units or totals."""
    if options.date_column is not None:
        table.column(options.date_column, "date_column")
    if options.start_date is None:
        _check_is_sequence(table, options)
    keep = np.ones(len(table.rows), bool)
    is_units = {*table.grid.row(table.rows[0])} <= {"", "-"}
    keep[[0, -1]] = not (is_units or _is_total(table, 0)), not _is_total(table, -1)
    return _check_widths(table.only(keep) if keep.any() else table)


def check_lone_name(table: Table, values: pd.Series) -> None:
    """The only column of a file has nothing beside it to tell a name from a value with a remark."""
    worded = _WORDED_VALUE.fullmatch(table.header[0]) if len(table.header) == 1 else None
    if worded and values.min() <= float(worded[1]) <= values.max():
        raise InputError(
            f"{worded[0]!r} may be the column's name or its first value. If it is the name, set "
            "column to it. If it is a value, leave only the number."
        )


def _check_is_sequence(table: Table, options: ReadOptions) -> None:
    """Rows of pages or channels are a breakdown, and unread dates may run backwards."""
    for column, name in enumerate(table.header):
        is_date = words.key(name) == "date" and not table.counts_up(column)
        if is_date or (column == 0 and _is_time_out_of_order(table)):
            problem = (
                "is not a date in a known spelling. Write it like 2025-01-31, or set start_date."
            )
            raise table.fault(0, column, problem)
    labelled = table.kinds[0] == CellKind.TEXT and len(table.header) > 1
    if labelled or stated_range(table) or options.split_by:
        names = [name for name in table.header if name] or table.names
        raise InputError(
            f"it has no date column, only {listed(names)}.{encoding_hint(names)} Export it with "
            "the date as a dimension, or set date_column. If its rows are successive days, set "
            "start_date."
        )


def _is_time_out_of_order(table: Table) -> bool:
    name = table.header[0]
    if table.kinds[0] != CellKind.NUMBER or len(table.header) == 1 or not words.names_dates(name):
        return False
    return not table.rough_numbers(0).dropna().is_monotonic_increasing


def _is_total(table: Table, row: int) -> bool:
    cells = list(filter(None, table.grid.row(table.rows[row])))
    opening = words.tokens(cells[0])[:1] if cells else []
    return any(map(words.is_total, cells + opening))


def _check_end(table: Table, date_column: int) -> None:
    ends_file = table.rows[-1] == len(table.grid.codes) - 1
    if table.grid.cut_off and ends_file and table.text(-1, date_column)[:1].isdigit():
        raise InputError(
            f"it stops in the middle of {table.place(-1)}, so it is cut off or still being "
            "written. Export it again, or finish the row."
        )


def _check_widths(table: Table) -> Table:
    """An unquoted 1,234 makes two cells, and moves those after it."""
    if table.header_row is None:
        return table
    lengths = table.grid.lengths
    longer = np.flatnonzero(lengths[table.rows] > lengths[table.header_row])
    named = max((column for column, name in enumerate(table.header) if name), default=0)
    beyond = table.cell_kinds(longer, range(named + 1, len(table.header)))
    if len(spilled := longer[(beyond == CellKind.NUMBER).any(axis=1)]):
        raise InputError(
            f"{table.place(spilled[0])} has more cells than the header has names. If a number or "
            f"a name holds a {table.grid.separator or ','!r}, put it in quotes."
        )
    return table
