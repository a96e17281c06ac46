"""Which of a file's tables to read."""

from pathlib import PurePosixPath
from typing import NamedTuple

from regimewatch.tasks.errors import InputError, MissingColumnError
from regimewatch.tasks.reader import columns, words
from regimewatch.tasks.reader.dates.finding import Dating, find_dating
from regimewatch.tasks.reader.dates.offsets import offset_unit
from regimewatch.tasks.reader.kinds import CellKind
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.reading import holds_counts
from regimewatch.tasks.reader.remarks import stated_range
from regimewatch.tasks.reader.table import Table, listed

_COARSENESS = {"week": 1, "month": 2, "quarter": 3, "year": 4}


class _Flaws(NamedTuple):
    """Reasons to prefer another table, the weightiest first."""

    undated: bool
    lacks_columns: bool
    one_row: bool
    other_range: bool = False  # as GA4's cohorts have
    no_obvious_count: bool = False
    coarseness: int = 0
    unfamiliar: bool = False
    broken_down: bool = False
    lacks_days: bool = False  # as the few rows that Google lists above its chart's table do


def choose_table(
    tables: list[Table], options: ReadOptions
) -> tuple[Table, Dating | None, list[str]]:
    """The table, its date columns, and a note if there was a choice."""
    if not tables:
        raise InputError("it holds no rows of numbers. If the export failed, make it again.")
    labels = _labels(tables)
    if options.table is not None:
        tables = _named(labels, options.table)
    datings = {table: find_dating(table, options.date_column) for table in tables}
    if len(tables) == 1:
        return tables[0], datings[tables[0]], []
    flaws = {table: _flaws(table, datings[table], tables[0], options) for table in tables}
    best = min(tables, key=lambda table: flaws[table])
    if not flaws[best].undated and not all(map(best.find, columns.asked_names(best, options))):
        _check_columns(datings, options)
    twins = [
        table
        for table in tables
        if flaws[table] == flaws[best] and _alike(table, best, flaws[best])
    ]
    if len(twins) > 1:
        choices = listed([labels[table] for table in twins])
        raise InputError(f"it holds several tables alike. Set table to one of {choices}.")
    return best, datings[best], [f"Of {len(tables)} tables, read the one from {best.place(0)}."]


def _labels(tables: list[Table]) -> dict[Table, str]:
    """A table goes by its sheet's or its file's name if it has that to itself, else by number."""
    names = [table.grid.name for table in tables]
    return {
        table: table.grid.name
        if table.grid.name and names.count(table.grid.name) == 1
        else str(number)
        for number, table in enumerate(tables, 1)
    }


def _named(labels: dict[Table, str], wanted: str) -> list[Table]:
    def spellings(table: Table) -> set[str]:
        path = PurePosixPath(table.grid.name)
        return set(map(words.key, (labels[table], str(path), path.name, path.stem)))

    if tables := [table for table in labels if words.key(wanted) in spellings(table)]:
        return tables
    choices = listed(list(labels.values()))
    raise InputError(f"it has no table {wanted!r}. Set table to one of {choices}.")


def _alike(table: Table, best: Table, flaws: _Flaws) -> bool:
    """Google repeats a table for each comparison, and the first of those is the main one."""
    if table is not best and table.grid is best.grid and stated_range(best):
        return False
    names, best_names = ([words.key(name) for name in t.header if name] for t in (table, best))
    return flaws.undated or names == best_names


def _check_columns(datings: dict[Table, Dating | None], options: ReadOptions) -> None:
    names = {
        table.names[column]: None
        for table, dating in datings.items()
        if dating
        for column in columns.value_columns(table, dating, options)
    }
    raise MissingColumnError(
        f"none of its dated tables has the column {options.column or options.columns!r}. "
        f"Set column to one of {listed(list(names))}, or set table."
    )


def _flaws(table: Table, dating: Dating | None, first: Table, options: ReadOptions) -> _Flaws:
    candidates = columns.value_columns(table, dating, options)
    asked = filter(None, (*columns.asked_names(table, options), *options.label_columns))
    flaws = _Flaws(
        undated=dating is None or not candidates,
        lacks_columns=not all(map(table.find, asked)),
        one_row=len(table.rows) < 2,
    )
    if dating is None:
        return flaws._replace(
            no_obvious_count=not candidates, broken_down=table.kinds[0] == CellKind.TEXT
        )
    obvious = columns.obvious_columns(table, dating, candidates, options)
    name = table.header[obvious[0]] if obvious else ""
    unit = words.unit(table.header[dating.column])
    if table.kinds[dating.column] == CellKind.NUMBER:
        unit = offset_unit(table, dating.column, len(table.rows))
    stated = stated_range(table)
    return flaws._replace(
        other_range=stated != stated_range(first),
        no_obvious_count=not obvious or _is_no_count(table, obvious[0]),
        coarseness=_COARSENESS.get(unit or "", 0),
        unfamiliar=words.metric(name) is None,
        broken_down=CellKind.TEXT in table.kinds or columns.repeats_dates(table, dating),
        lacks_days=stated is not None and len(table.rows) <= (stated.end - stated.start).days,
    )


def _is_no_count(table: Table, column: int) -> bool:
    """GA4 sets averages and an unused revenue among its counts, in any language."""
    name, numbers = table.header[column], table.rough_numbers(column)
    if words.metric(name) is not None:
        return False
    return words.is_rate(name) or not (holds_counts(numbers) and numbers.any())
