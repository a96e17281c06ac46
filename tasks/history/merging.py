"""Merge overlapping exports into one history."""

from collections.abc import Iterable
from datetime import timedelta
from shlex import quote
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.storage import exports
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import Export
from regimewatch.tasks.sources.base import NewExport

# Tools revise their counts a little. Another site, filter or metric moves most of them, or far.
_MOST_DIFFER_BY = 0.05
_TOGETHER_DIFFER_BY = 0.2

NOTHING = pd.DataFrame(index=pd.DatetimeIndex([], dtype="datetime64[s]"), dtype=float)


def merge(
    db: Connection,
    source: str,
    values: pd.DataFrame,
    new_files: Iterable[NewExport],
    run_id: int | None,
) -> tuple[pd.DataFrame, list[str]]:
    """Add exports to a source's values. Gives the result, and a sentence for each held file."""
    held = []
    # Each is compared with those that end before it, whatever the files are called.
    for new_file in sorted(new_files, key=lambda a: (a.export.standing, a.export.file.digest)):
        new, earlier = new_file.export, exports.merged(db, source)
        if not new_file.is_trusted and (why := _disagreement(new_file, values, earlier.values())):
            held.append(why)
            continue
        exports.add(db, source, new, new_file.values, run_id)
        values = overlay(values, new_file.values, new)
        for export_id, export in earlier.items():
            if export.standing > new.standing and export.first_date <= new.last_date:
                winning = exports.values_of(db, export_id, export)
                values = overlay(values, winning.loc[: pd.Timestamp(new.last_date)], export)
    return values, held


def merge_afresh(db: Connection, source: str) -> pd.DataFrame:
    """A source's values, from nothing but the exports that count."""
    values = NOTHING
    for export_id, export in exports.merged(db, source).items():
        values = overlay(values, exports.values_of(db, export_id, export), export)
    return values


def overlay(under: pd.DataFrame, over: pd.DataFrame, export: Export | None = None) -> pd.DataFrame:
    """`over` where it has a value, and `under` elsewhere."""
    under, over = under.align(over)
    old, new = under.to_numpy(np.float64), over.to_numpy(np.float64)
    merged = np.where(np.isnan(new), old, new)
    if export and (export.holds_counts or not export.starts_whole):
        # An export may start part of the way through its first day, which so never lowers a total.
        first = over.index == pd.Timestamp(export.first_date)
        merged[first] = np.fmax(old[first], new[first])
    return pd.DataFrame(merged, over.index, over.columns, copy=False)


def _disagreement(
    new_file: NewExport, stored: pd.DataFrame, earlier: Iterable[Export]
) -> str | None:
    """Why an export cannot be of the same thing as the stored values, if it cannot."""
    dates = new_file.values.index
    settled = _settled(dates, [new_file.export]) & _settled(dates, earlier)
    new, old = new_file.values[settled].align(stored, join="inner")
    apart = distance(new, old, holds_counts=new_file.export.holds_counts)
    if not (apart and apart.is_far):
        return None
    path = new_file.export.file.path
    return (
        f"{path} is held back: it disagrees with the stored values by {apart.together:.0%} from "
        f"{new.index[0].date()} to {new.index[-1].date()} (mean {apart.now:,.6g} "
        f"against {apart.was:,.6g}). It may be another site, filter or metric. "
        f"If it is right, run `regimewatch accept {quote(path)}`. If not, delete it."
    )


class Distance(NamedTuple):
    """How two readings of the same series and dates compare."""

    together: float  # all the differences, as a share of all the values
    is_far: bool  # too far to be of the same thing
    now: float  # the means
    was: float


def distance(new: pd.DataFrame, old: pd.DataFrame, *, holds_counts: bool) -> Distance | None:
    """Compare two aligned tables, if they have anything to compare."""
    now, was = new.to_numpy(np.float64), old.to_numpy(np.float64)
    size = np.maximum(np.abs(now), np.abs(was))
    compared = size > 0  # neither is missing, and they are not both quiet
    if not compared.any():
        return None
    gap = np.abs(now - was)
    if holds_counts:
        gap[gap <= 1] = 0  # one visit more or fewer says nothing, however small the site
    together = gap.sum(where=compared) / size.sum(where=compared)
    differing = (gap > _MOST_DIFFER_BY * size).mean(where=compared)
    is_far = together > _TOGETHER_DIFFER_BY or differing > 0.5
    return Distance(together, is_far, now.mean(where=compared), was.mean(where=compared))


def _settled(dates: pd.DatetimeIndex, covering: Iterable[Export]) -> np.ndarray:
    """Dates that some export has whole: not its first, nor the last two, which may still grow."""
    days = dates.to_numpy("datetime64[D]")
    settled = np.zeros(len(days), dtype=bool)
    for export in covering:
        settled |= (days > export.first_date) & (days < export.last_date - timedelta(days=1))
    return settled
