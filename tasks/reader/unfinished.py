"""Decide whether a file may hold only part of its first or last day, week or month."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd

from regimewatch.models.options import Period
from regimewatch.tasks.reader.publication import has_ended
from regimewatch.tasks.reader.reading import Reading, holds_counts

_SHORTFALL = 0.8  # a count under this share of the usual one looks cut short
_COLLAPSE = 0.2  # the same for amounts with decimals, which may be prices
_COMPARED = 4  # how many earlier periods, or same weekdays, give the usual count


def hold_back(reading: Reading, path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The values to fit, and a note for each period that is left out."""
    reading = settle_ending(reading, path)
    values, notes = reading.filled(), []
    if not starts_whole(reading):
        first = values.index[0].date()
        notes.append(f"Left out the first {reading.period}, {first}: it may be partial.")
        values = values.iloc[1:].reindex(values.index)  # blank, so that positions stay the file's
    if not reading.last_whole:
        last = values.index[-1].date()
        notes.append(f"Left out the last {reading.period}, {last}: it may be unfinished.")
        values = values.iloc[:-1]
    return values, tuple(notes)


def starts_whole(reading: Reading) -> bool:
    """Whether the first period is all there. A range such as "last 90 days" starts inside one."""
    if reading.first_whole is not None:
        return reading.first_whole
    if reading.period not in ("week", "month", "quarter") or not holds_counts(reading.values):
        return True
    return not _falls_short(reading.filled().iloc[::-1], reading.period)


def settle_ending(reading: Reading, path: Path) -> Reading:
    """Decide `last_whole`, by the date on which the file was saved if the file does not show it."""
    if (period := reading.period) is None:
        return replace(reading, last_whole=True)
    saved = reading.exported_on or saved_on(path)
    ahead = reading.values.index > pd.Timestamp(saved)
    if ahead.any() and not ahead.all() and not reading.values[ahead].fillna(0).any(axis=None):
        # An export of "this month" has zeros for the days that are yet to come.
        reading = replace(reading, values=reading.values[~ahead], last_whole=None)
    if reading.last_whole is not None:
        return reading
    ended = has_ended(reading.values.index[-1], period, saved)
    # Copying a file renews its date, and tools go on counting a day for hours after it ends.
    counts = holds_counts(reading.values)
    short = _falls_short(reading.filled(), period) if counts else _lacks_digits(reading.values)
    if period == "day" and not counts and not (reading.values < 0).any(axis=None):
        # Amounts such as revenue add up through a day too, and must not pass for an outage.
        short |= _falls_short(reading.filled(), period, _COLLAPSE)
    return replace(reading, last_whole=ended and not short)


def saved_on(path: Path) -> date:
    return date.fromtimestamp(path.stat().st_mtime)


def _lacks_digits(values: pd.DataFrame) -> bool:
    """A file that is still being written may stop inside its last price: 20 for 2050.5."""
    before, last = values.shift().iloc[-1], values.iloc[-1]
    return bool(((last % 1 == 0) & (last > 0) & (8 * last < before)).any())


def _falls_short(values: pd.DataFrame, period: Period, share: float = _SHORTFALL) -> bool:
    totals = values.iloc[-40:].sum(axis=1)
    # After a real drop the period before is low too, and the last one is then no surprise.
    before = min(_share_of_usual(totals.iloc[:-1], period), 1.0)
    return _share_of_usual(totals, period) < share * before


def _share_of_usual(totals: pd.Series, period: Period) -> float:
    """The last total as a share of comparable earlier ones; 1 where there are none."""
    earlier = totals.iloc[:-1]
    if period == "day" and len(earlier) >= 7:
        earlier = earlier[earlier.index.day_of_week == totals.index[-1].day_of_week]
    usual = earlier.iloc[-_COMPARED:].median()
    return float(totals.iloc[-1] / usual) if usual > 0 else 1.0
