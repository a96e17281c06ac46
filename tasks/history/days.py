"""Merge a service's days into a history, which so outlives what the service keeps."""

import numpy as np
import pandas as pd

from regimewatch.tasks.sources.base import Days, Request


def merge_days(
    request: Request, stored: pd.DataFrame, days: Days, earlier: pd.DataFrame
) -> pd.DataFrame:
    """`stored` with these days. `earlier` is the record of the days that were fetched before."""
    name, fresh = request.name, days.values.dropna(how="all")
    if request.source.fans_out and name in fresh and not _has(stored, name):
        stored, fresh = _total_if_needed(name, stored, fresh, earlier.index)
    known = stored.columns[stored.notna().any()]
    stored, aligned = stored.align(fresh)
    old, new = stored.to_numpy(np.float64), aligned.to_numpy(np.float64, copy=True)
    record = pd.concat([earlier.drop(days.record.index, errors="ignore"), days.record])
    is_complete = stored.index.isin(record.index[record["is_complete"]])
    is_fresh = stored.index.isin(fresh.index)
    if days.absent_is_zero:
        # A page that is seen for the first time had no traffic on the complete days before.
        is_first = ~stored.columns.isin(known) & stored.columns.isin(fresh.columns)
        is_live = stored.columns.isin(known) | is_first
        is_zero = is_complete[:, None] & ((is_fresh[:, None] & is_live) | is_first)
        new[is_zero & np.isnan(new)] = 0
    # What a service says while it withholds rows never lowers what it has said before.
    merged = np.where(is_complete[:, None] & ~np.isnan(new), new, np.fmax(old, new))
    return pd.DataFrame(merged, stored.index, stored.columns, copy=False)


def _has(values: pd.DataFrame, name: str) -> bool:
    return name in values and bool(values[name].notna().any())


def _total_if_needed(
    name: str, stored: pd.DataFrame, fresh: pd.DataFrame, fetched: pd.DatetimeIndex
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A split series keeps its total only once a day's parts have failed to add up to it."""
    parts = fresh.drop(columns=name)
    if np.allclose(parts.sum(axis=1), fresh[name]):
        return stored, parts
    so_far = stored.sum(axis=1, min_count=1).where(stored.index.isin(fetched)).rename(name)
    return pd.concat([stored.drop(columns=name, errors="ignore"), so_far], axis=1), fresh
