"""A file's rows as they are, each with its time and its labels, for `explain`."""

from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from regimewatch.tasks.errors import InputError, faults_of
from regimewatch.tasks.reader import limits, splitting, words
from regimewatch.tasks.reader.choosing import choose_table
from regimewatch.tasks.reader.columns import choose_columns
from regimewatch.tasks.reader.dates.finding import dating_beside
from regimewatch.tasks.reader.formats.opening import read_grids
from regimewatch.tasks.reader.layout import find_tables
from regimewatch.tasks.reader.numbers import read_numbers
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.rows import dated_rows


def read_rows(path: Path, options: ReadOptions, out_of: str | None = None) -> pd.DataFrame:
    """The time, then each column of `split_by`, then the value, then any `out_of`."""
    with faults_of(path.name):
        limits.check_bytes(path.stat().st_size)
        grids = read_grids(path.read_bytes(), options)
        table, dating, _ = choose_table([t for grid in grids for t in find_tables(grid)], options)
        if dating is None:
            raise InputError("it has no column of dates. Set date_column.")
        columns = choose_columns(table, dating, options)
        dating = dating_beside(table, dating, columns)
        table, _ = dated_rows(table, dating.column, columns)
        stamps, kept = dating.read(table, options).stamps, splitting.kept_rows(table, options)
        found: list[tuple[str, ArrayLike]] = [(table.names[dating.column], stamps)]
        for column in (table.column(name, "by") for name in options.dimensions):
            which, texts = splitting.labels(table, column)
            found.append((table.names[column], texts[which]))
            if len(texts) > 1:  # a row for "All" would count its parts twice
                kept &= ~pd.Index(texts).map(words.is_total).to_numpy(bool)[which]
        for summed in (columns, [table.column(out_of, "out_of")]) if out_of else (columns,):
            name = " + ".join(table.names[column] for column in summed)
            if words.is_rate(name):
                raise InputError(
                    f"{name!r} does not add up. For a rate, name its parts with value and out_of."
                )
            found.append((name, read_numbers(table, summed, options.decimal).sum(axis=0)))
        if len(dict(found)) < len(found):
            raise InputError("the dates, by, value and out_of must be different columns.")
        return pd.DataFrame(dict(found))[kept]
