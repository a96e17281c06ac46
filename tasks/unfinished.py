"""Decide whether a file's last day, week or month may have been exported before it ended."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from regimewatch.tasks.files.options import Period
from regimewatch.tasks.files.reading import Reading
from regimewatch.tasks.periods import has_ended

_SHORTFALL = 0.8  # a last count under this share of the usual one looks cut short
_COMPARED = 4  # how many earlier periods, or same weekdays, give the usual count


def hold_back(reading: Reading, path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The values to fit, and a note if the last period is left out."""
    values = reading.filled()
    if ends_whole(reading, path):
        return values, ()
    last = values.index[-1].date()
    return values.iloc[:-1], (f"Left out the last {reading.period}, {last}: it may be unfinished.",)


def ends_whole(reading: Reading, path: Path) -> bool:
    """Whether the file, or the date on which it was saved, shows its last period whole."""
    if reading.period is None:
        return True
    if reading.last_whole is not None:
        return reading.last_whole
    saved = reading.exported_on or date.fromtimestamp(path.stat().st_mtime)
    if not has_ended(reading.values.index[-1], reading.period, saved):
        return False
    # Copying a file renews its date, and tools go on counting a day for hours after it ends.
    return not (holds_counts(reading.values) and _falls_short(reading.filled(), reading.period))


def holds_counts(values: pd.DataFrame) -> bool:
    """Whether these are counts, which only grow until their period ends."""
    numbers = values.to_numpy()
    return not ((numbers < 0) | (np.floor(numbers) < numbers)).any()


def _falls_short(values: pd.DataFrame, period: Period) -> bool:
    totals = values.iloc[-40:].sum(axis=1)
    # After a real drop the period before is low too, and the last one is then no surprise.
    before = min(_share_of_usual(totals.iloc[:-1], period), 1.0)
    return _share_of_usual(totals, period) < _SHORTFALL * before


def _share_of_usual(totals: pd.Series, period: Period) -> float:
    """The last total as a share of comparable earlier ones; 1 where there are none."""
    earlier = totals.iloc[:-1]
    if period == "day" and len(earlier) >= 7:
        earlier = earlier[earlier.index.day_of_week == totals.index[-1].day_of_week]
    usual = earlier.iloc[-_COMPARED:].median()
    return float(totals.iloc[-1] / usual) if usual > 0 else 1.0
