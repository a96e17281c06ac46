"""Which rows `where` keeps, and which series `split_by` puts each in."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dimensions import NOT_SET, filters_of, is_kept, part_name
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.table import Table, listed


def kept_rows(table: Table, options: ReadOptions) -> NDArray[np.bool_]:
    keep = np.ones(len(table.rows), bool)
    for name, wanted in filters_of(options.where).items():
        which, values = labels(table, table.column(name, "where"))
        matching = np.array([is_kept(value, wanted) for value in values])[which]
        if not (keep & matching).any():
            present = sorted(values[np.unique(which[keep])])
            raise InputError(
                f"no row{'' if keep.all() else ' that the rest of where keeps'} has {name} = "
                f"{listed(wanted)}. Set where to one of {listed(present)}."
            )
        keep &= matching
    return keep


def parts(table: Table, options: ReadOptions) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's series, and the series' names in order."""
    names = options.dimensions
    columns = [labels(table, table.column(name, "split_by")) for name in names]
    part = np.zeros(len(table.rows), np.intp)
    for which, values in columns:
        part, distinct = pd.factorize(part * len(values) + which)
        limits.check_series(len(distinct))
    example = np.empty(len(distinct), np.intp)
    example[part] = np.arange(len(part))
    combinations = zip(*(values[which[example]] for which, values in columns), strict=True)
    spelled = [part_name(dict(zip(names, each, strict=True)), names) for each in combinations]
    order, in_order = pd.factorize(np.array(spelled, object), sort=True)
    return order[part], list(in_order)


def labels(table: Table, column: int) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """Each row's place among the column's distinct texts, and those texts."""
    cells = Cells.of(table, column)
    return cells.which, np.array([text or NOT_SET for text in cells.texts.to_pylist()], object)
