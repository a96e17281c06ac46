"""A user's file of releases and campaigns: a date, a name, and perhaps an end."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError, faults_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.stamps import read_stamps
from regimewatch.tasks.reader.formats.opening import read_grids
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.table import Table, listed

_TITLE_ROWS = 20
_HEADINGS = {
    "date": ("date", "start", "start date", "day", "from"),
    "end": ("end", "end date", "until", "to"),
    "name": ("name", "event", "title", "description", "label"),
}


def read_occasions(path: Path) -> list[tuple[date, date, str]]:
    """Each event's first day, last day and name."""
    with faults_of(path.name):
        limits.check_bytes(path.stat().st_size)
        grids = read_grids(path.read_bytes(), ReadOptions())
        if not grids or not len(filled := np.flatnonzero(grids[0].codes.any(axis=1))):
            return []
        for start, row in enumerate(filled[:_TITLE_ROWS], start=1):
            table = Table(grids[0], grids[0].row(row), filled[start:])
            first, end, name = (_column(table, meaning) for meaning in _HEADINGS)
            if first is not None and name is not None:
                break
        else:
            found = listed(grids[0].row(filled[0]))
            raise InputError(f"its headings must name date and name, and it starts with {found}.")
        if not len(table.rows):
            return []
        days = _days(table, first, first if end is None else end)
        if (backwards := days[-1] < days[0]).any():
            raise table.fault(int(backwards.argmax()), end or 0, "is before the event's date.")
        names = [table.text(row, name) or "(no name)" for row in range(len(table.rows))]
        return list(zip(days[0].tolist(), days[-1].tolist(), names, strict=True))


def _days(table: Table, first: int, end: int) -> NDArray[np.datetime64]:
    """(2, events). The columns are read as one, so that either can show if the day comes first."""
    codes = table.grid.codes.copy()
    codes[:, end] = np.where(codes[:, end] == 0, codes[:, first], codes[:, end])
    both = Cells.of(replace(table, grid=replace(table.grid, codes=codes)), first, end)
    try:
        return read_stamps(both, ReadOptions()).stamps.astype("M8[D]").reshape(2, -1)
    except InputError as error:  # this file has no options to set
        raise InputError(re.sub(r" Set .*", " Write it like 2025-01-31.", str(error))) from None


def _column(table: Table, meaning: str) -> int | None:
    return next((at for heading in _HEADINGS[meaning] for at in table.find(heading)), None)
