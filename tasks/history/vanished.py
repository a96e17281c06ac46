"""Pages that a whole export leaves out, as tools do with those that had no traffic."""

import numpy as np
import pandas as pd

from regimewatch.storage import exports
from regimewatch.storage.database import Connection

TELLING = 5  # a page's usual count, from which it would hardly be left out by chance


def with_zeros(db: Connection, source: str, values: pd.DataFrame) -> pd.DataFrame:
    """A source's values, with 0 where a complete export lacks a page that had begun by then."""
    grid = values.to_numpy()
    lacking = np.isnan(grid) & np.maximum.accumulate(~np.isnan(grid), axis=0)
    if not lacking.any():
        return values
    usual = values.mean()
    pages = values.columns[lacking.any(axis=0) & (usual >= TELLING)].tolist()
    zero = np.zeros(grid.shape, dtype=bool)
    for first, last, absent in exports.left_out(db, source, pages) if pages else ():
        rows = values.index.slice_indexer(pd.Timestamp(first), pd.Timestamp(last))
        columns = values.columns.get_indexer(absent)
        columns = columns[lacking[rows, columns].any(axis=0)]
        # An export that lacks most of the site's pages and traffic was filtered.
        listed = ~np.isnan(grid[rows]).all(axis=0)
        if len(columns) <= listed.sum() or usual.iloc[columns].sum() < usual[listed].sum():
            zero[rows, columns] = True
    return values.mask(zero & lacking, 0.0)
