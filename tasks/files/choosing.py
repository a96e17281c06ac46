"""Which of a file's tables to read."""

from pathlib import PurePosixPath

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.columns import (
    asked_names,
    obvious_columns,
    repeats_dates,
    value_columns,
)
from regimewatch.tasks.files.date_numbers import offset_unit
from regimewatch.tasks.files.dating import Dating, find_dating
from regimewatch.tasks.files.kinds import Kind
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.remarks import stated_range
from regimewatch.tasks.files.table import Table, listed

_LONG_UNITS = ("week", "month", "quarter", "year")


def choose_table(
    tables: list[Table], options: ReadOptions
) -> tuple[Table, Dating | None, list[str]]:
    """The table, its date columns, and a note if there was a choice."""
    if not tables:
        raise InputError("it holds no rows of numbers. If the export failed, make it again.")
    labels = {table: table.grid.name or str(number) for number, table in enumerate(tables, 1)}
    if options.table is not None:
        tables = _named(labels, options.table)
    datings = {table: find_dating(table, options.date_column) for table in tables}
    if len(tables) == 1:
        return tables[0], datings[tables[0]], []
    _check_columns(datings, options)
    flaws = {table: _flaws(table, dating, tables[0], options) for table, dating in datings.items()}
    best = min(tables, key=lambda table: flaws[table])
    twins = [
        table
        for table in tables
        if flaws[table] == flaws[best] and (datings[best] is None or _keys(table) == _keys(best))
    ]
    # Google repeats a table for each comparison, with the main one first.
    if len(twins) > 1 and not (stated_range(best) and twins[1].grid is best.grid):
        choices = list(dict.fromkeys(labels[table] for table in twins))
        if len(choices) == 1:
            choices = [str(list(labels).index(table) + 1) for table in twins]
        raise InputError(f"it holds several tables alike. Set table to one of {listed(choices)}.")
    return best, datings[best], [f"Of {len(tables)} tables, read the one from {best.place(0)}."]


def _keys(table: Table) -> list[str]:
    return [words.key(name) for name in table.header if name]


def _named(labels: dict[Table, str], wanted: str) -> list[Table]:
    """By the name of the sheet or file, with or without its folder and suffix, or by number."""
    tables = [
        table
        for table, label in labels.items()
        if words.key(wanted)
        in map(words.key, (label, PurePosixPath(label).name, PurePosixPath(label).stem))
    ] or [table for number, table in enumerate(labels, 1) if str(number) == wanted]
    if not tables:
        choices = listed(list(dict.fromkeys(labels.values())))
        raise InputError(f"it has no table {wanted!r}. Set table to one of {choices}.")
    return tables


def _has_columns(table: Table, options: ReadOptions) -> bool:
    names = (*asked_names(table, options), options.split_by)
    return all(table.find(name) for name in names if name)


def _check_columns(datings: dict[Table, Dating | None], options: ReadOptions) -> None:
    dated = [table for table, dating in datings.items() if dating]
    if (
        dated
        and options.column
        and not any(_has_columns(table, ReadOptions(options.column)) for table in dated)
    ):
        names = [
            table.names[column]
            for table in dated
            for column in value_columns(table, datings[table], options)
        ]
        raise InputError(
            f"none of its dated tables has the column {options.column!r}. "
            f"Set column to one of {listed(list(dict.fromkeys(names)))}."
        )


def _flaws(
    table: Table, dating: Dating | None, first: Table, options: ReadOptions
) -> tuple[int, ...]:
    """Reasons to prefer another table, the weightiest first."""
    candidates = value_columns(table, dating, options)
    lacking = (not _has_columns(table, options), not candidates, len(table.rows) < 2)
    if dating is None:
        return (*lacking[:2], True, lacking[2], table.kinds[0] == Kind.TEXT)
    names = [table.header[column] for column in obvious_columns(table, dating, candidates, options)]
    stated = stated_range(table)
    is_offset = table.kinds[dating.column] == Kind.NUMBER
    unit = (
        offset_unit(table, dating.column, len(table.rows))
        if is_offset
        else words.unit(table.header[dating.column])
    )
    return (
        *lacking[:2],
        False,
        lacking[2],
        stated != stated_range(first),  # GA4's cohorts
        not names or any(map(words.is_rate, names)) > (words.metric(names[0]) is not None),
        not stated and all(words.metric(name) is None for name in names),
        _LONG_UNITS.index(unit) if unit in _LONG_UNITS else -1,
        repeats_dates(table, dating),
    )
