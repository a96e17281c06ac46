"""Which days to ask for, and which of the days without a row had no traffic.

Services leave out quiet days, so an outage looks like a reply that is empty or cut. To tell them
apart, each request reaches back to the last day that is known to have had traffic.
"""

from datetime import date, timedelta

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regimewatch.tasks.sources.base import Unavailable

ASKED_AGAIN = 7  # the last settled days, which services still correct now and then
ROUNDING = 0.03  # services estimate distinct counts, so sums may differ by this with none withheld
TRIES = 3  # runs that ask for a day of which the replies say nothing


def days_from(first: date, last: date) -> pd.DatetimeIndex:
    """Every day of a range, as the database gives dates."""
    return pd.date_range(first, last, unit="s", name="date")


def first_to_ask(record: pd.DataFrame, since: date, settled: date) -> date:
    """Where tonight's request starts, given the record of the days that were asked for before."""
    known = record.reindex(days_from(since, settled))
    is_open = known["tries_left"].fillna(TRIES) > 0
    asked, busy = known.index[known["tries_left"].notna()], known.index[known["total"] > 0]
    starts = [*known.index[is_open][:1], *asked[-ASKED_AGAIN:][:1], *busy[-1:]]
    return min(starts).date() if starts else since


def last_settled(totals: pd.Series, settled: date, patience: int) -> date:
    """Days after the last row may only be late, so they are given so many days more."""
    heard = totals.index[-1].date() if len(totals) else date.min
    return min(settled, max(heard, settled - timedelta(patience)))


def settle(
    title: str,
    record: pd.DataFrame,
    totals: pd.Series,
    days: pd.DatetimeIndex,
    may_be_zero: ArrayLike,
) -> pd.DataFrame:
    """The record of these days, given the totals of those that have a row.

    A day without one gets 0 if it was quiet, and otherwise NaN.
    """
    known = record.reindex(days)
    busy = days[known["total"] > 0]
    if totals.empty and len(busy):
        raise Unavailable(f"{title} sent no rows, not even for {busy[-1].date()} as before.")
    has_begun = days >= totals.index[0] if len(totals) else np.zeros(len(days), bool)
    # Days before the first row may have aged out of the service, but the last busy one has not.
    expected = busy.intersection(days[has_begun]).union(busy[-1:])
    is_cut = not expected.isin(totals.index).all()
    is_complete = np.logical_and(may_be_zero, not is_cut)
    total = totals.reindex(days)
    total = total.mask(total.isna() & has_begun & is_complete, 0.0)
    is_open = total.isna() & (has_begun | is_cut | (known["tries_left"] > 0))
    tries_left = (known["tries_left"].fillna(TRIES) - 1).clip(lower=0).where(is_open, 0)
    return pd.DataFrame({"total": total, "tries_left": tries_left, "is_complete": is_complete})


def has_shrunk(record: pd.DataFrame, totals: pd.Series) -> bool:
    """Whether a reply has clearly less than before, on the days that it and the record share."""
    before, now = record["total"].dropna().align(totals, join="inner")
    return bool(now.sum() < (1 - ROUNDING) * before.sum())


def with_earlier(days: pd.DataFrame, record: pd.DataFrame) -> pd.DataFrame:
    """What is to be recorded. A day of which tonight's replies say nothing stays as it was."""
    known, is_unheard = record.reindex(days.index), days["total"].isna()
    return days.assign(
        total=days["total"].fillna(known["total"]),
        is_complete=days["is_complete"].mask(is_unheard, known["is_complete"].eq(True)),
    )
