"""Tables whose dates do not run down one column, rearranged so that they do."""

from dataclasses import replace

import numpy as np

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dates.months import find_months
from regimewatch.tasks.reader.grid import grid_of_values
from regimewatch.tasks.reader.kinds import CellKind, matches
from regimewatch.tasks.reader.table import Table


def turned(table: Table) -> Table | None:
    """If it has dates across the top and a row for each series, the table turned to run down."""
    across, below = table.grid.kinds[table.grid.codes[table.rows[:2]]] == CellKind.DATE
    if across.sum() <= max(2, 2 * below.sum()):
        return None
    codes = table.grid.codes[table.rows].T
    grid = replace(table.grid, codes=codes, lengths=np.full(len(codes), codes.shape[1], np.int32))
    return Table(grid, ["date", *grid.row(0)[1:]], np.flatnonzero(across), table.remarks)


def unrolled(table: Table) -> Table | None:
    """If it has a row for each year and a column for each month, a row for each month."""
    columns = range(len(table.header)) if 12 < len(table.header) < 20 else ()
    years = [at for at in columns if matches(table.sampled(at), r"[12]\d{3}(\.0)?").mean() > 0.6]
    months = find_months([[name] for name in table.header]) if years else []
    year = next((at for at in years if not months[at]), None)
    if year is None or sorted(filter(None, months)) != list(range(1, 13)):
        return None
    rows = {n: row for n in table.rows if not words.is_total((row := table.grid.row(n))[year])}
    named = [(at, month) for at, month in enumerate(months) if month]
    cells = [(f"{r[year].split('.')[0]}-{m:02}", r[at]) for r in rows.values() for at, m in named]
    grid = replace(grid_of_values(cells), separator=table.grid.separator)
    places = np.repeat([*rows], 12)
    return Table(replace(grid, places=places), ["month", "value"], np.arange(len(cells)))


def stacked(table: Table) -> Table | None:
    """If it goes on in blocks side by side, with the same names and later dates, one block."""
    starts = [at for at, name in enumerate(table.header) if name and name == table.header[0]]
    if len(starts) < 2 or table.kinds[0] != CellKind.DATE:
        return None
    names = table.header[: len(table.header) - starts[-1]]
    if any(table.header[at : at + len(names)] != names for at in starts):
        return None
    codes = np.vstack([table.grid.codes[table.rows, at : at + len(names)] for at in starts])
    dates = codes[table.grid.kinds[codes[:, 0]] == CellKind.DATE, 0]
    if len(np.unique(dates)) < len(dates) or any(table.header[len(names) : starts[1]]):
        return None
    grid = replace(table.grid, codes=codes, places=np.tile(table.rows, len(starts)))
    return Table(grid, names, np.arange(len(codes)), table.remarks)
