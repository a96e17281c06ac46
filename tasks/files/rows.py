"""Which rows of a table are observations, and which are totals, notes or damage."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.dating import Dating
from regimewatch.tasks.files.kinds import Kind
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.remarks import stated_range
from regimewatch.tasks.files.table import Table, listed

_MOST_SUMMARIES = 6  # rows such as total, mean and maximum, at either end


def dated_rows(table: Table, dating: Dating, columns: Sequence[int]) -> Table:
    """Without totals and notes. A row with a value and no date is never dropped from the middle."""
    _check_end(table, dating.column)
    dated = dating.is_dated(table)
    if not dated.any():
        raise table.fault(
            0, dating.column, "is not a date. Set date_column to the column of dates."
        )
    undated = np.flatnonzero(~dated)
    kinds = table.grid.kinds[table.grid.codes[table.rows[undated]][:, columns]]
    first, last = dated.argmax(), len(dated) - 1 - dated[::-1].argmax()
    for row in undated[(kinds == Kind.NUMBER).any(axis=1)]:
        at_an_end = row < first <= _MOST_SUMMARIES or len(dated) - 1 - _MOST_SUMMARIES <= last < row
        if not (at_an_end or _is_total(table, row)):
            raise table.fault(
                row,
                dating.column,
                "is not a date, yet the row has a value. Give it its date, or delete it.",
            )
    for row in _unsure(table, dating.column, dated, first, last):
        dated[row] = (
            table.grid.kinds[table.grid.codes[table.rows[row], columns]] == Kind.NUMBER
        ).any() and not _is_total(table, row)
    return _check_widths(table.only(dated))


def undated_rows(table: Table, options: ReadOptions) -> Table:
    """Rows in order of time. Rows labelled by page or channel are a breakdown, not a series."""
    if options.date_column is not None:
        table.column(options.date_column, "date_column")
    totals = [row for row in {0, len(table.rows) - 1} if _is_total(table, row)]
    labelled = table.kinds[0] == Kind.TEXT and len(table.header) > 1
    if options.start_date is None and (labelled or stated_range(table) or options.split_by):
        raise InputError(
            f"it has no date column, only {listed(list(filter(None, table.header)) or table.names)}. Export it with the date as a "
            "dimension, or set date_column. If its rows are successive days, set start_date."
        )
    return _check_widths(table.only(~np.isin(np.arange(len(table.rows)), totals)))


def _unsure(
    table: Table, column: int, dated: NDArray[np.bool_], first: int, last: int
) -> list[int]:
    """Text with a digit may be a mistyped date, or a note such as "Total for 30 days"."""
    if table.kinds[column] == Kind.TEXT:
        return [first, last]
    return list(np.flatnonzero(dated & (table.cell_kinds(column) == Kind.TEXT))[:1000])


def _is_total(table: Table, row: int) -> bool:
    cells = table.grid.row(table.rows[row])
    return any(words.is_total(word) for cell in cells for word in (cell, *words.tokens(cell)[:1]))


def _check_end(table: Table, column: int) -> None:
    last = len(table.rows) - 1
    ends_file = table.rows[last] == len(table.grid.codes) - 1
    if table.grid.cut_off and ends_file and table.text(last, column)[:1].isdigit():
        raise InputError(
            f"it stops in the middle of {table.place(last)}, so it is cut off or still being "
            "written. Export it again, or finish the row."
        )


def _check_widths(table: Table) -> Table:
    """An unquoted 1,234 makes two cells, and moves those after it."""
    if table.header_row is None:
        return table
    grid = table.grid
    longer = np.flatnonzero(grid.lengths[table.rows] > grid.lengths[table.header_row])
    named = max((column for column, name in enumerate(table.header) if name), default=0)
    spilled = (grid.kinds[grid.codes[table.rows[longer], named + 1 :]] == Kind.NUMBER).any(axis=1)
    if spilled.any():
        raise InputError(
            f"{table.place(longer[spilled.argmax()])} has more cells than the header has names. "
            f"If a number or a name holds a {grid.separator!r}, put it in quotes."
        )
    return table
