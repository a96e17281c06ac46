"""Between the database's (series, date, value) rows and frames with a column for each series.

Comparing millions of values is many times faster, and smaller, on such a grid than in joins.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import staged


def read_grid(
    db: Connection, query: str, parameters: Sequence[object], names: Sequence[str]
) -> pd.DataFrame:
    """These series out of a query's (series, date, value, turn) rows. The highest turn stands."""
    codes = {"series": pa.array(names, pa.string()), "code": np.arange(len(names), dtype=np.int32)}
    with staged(db, codes) as wanted:
        coded = f"SELECT code, date, value, turn FROM ({query}) JOIN {wanted} USING (series)"
        found = db.sql(coded, params=parameters).to_arrow_table()
    row, days = pd.factorize(found["date"].cast(pa.int32()).to_numpy(), sort=True)
    order = np.argsort(found["turn"].to_numpy(), kind="stable")
    grid = np.full((len(names), len(days)), np.nan)
    grid[found["code"].to_numpy()[order], row[order]] = found["value"].to_numpy()[order]
    index = pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[s]"), name="date")
    return pd.DataFrame(grid.T, index, names, copy=False)


def differences(old: pd.DataFrame, new: pd.DataFrame) -> pa.Table:
    """A (series, date, value) row for each value that is not as it was; NULL if it has gone."""
    old, new = old.align(new)
    was, now = old.to_numpy(np.float64).T, new.to_numpy(np.float64).T
    differs = (was != now) & ~(np.isnan(was) & np.isnan(now))
    codes = np.repeat(np.arange(len(now), dtype=np.int32), differs.sum(axis=1))
    days = new.index.to_numpy("datetime64[D]").astype(np.int32)
    return pa.table(
        {
            "series": pa.DictionaryArray.from_arrays(codes, pa.array(new.columns, pa.string())),
            "date": pa.array(np.broadcast_to(days, differs.shape)[differs], pa.date32()),
            "value": pa.array(now[differs], from_pandas=True),
        }
    )
