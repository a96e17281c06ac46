"""Fetch the parts of a series that is split, the newest days first, in windows of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regimewatch.tasks.reader.dimensions import part_name
from regimewatch.tasks.sources.analytics.queries import Answer, Query
from regimewatch.tasks.sources.analytics.settling import ROUNDING

_FIRST_WINDOW = 14  # days
_WINDOW_ROWS = 150_000  # later windows are as long as gives about so many


def windows(
    ask: Callable[[Query], Answer], query: Query, due: pd.DatetimeIndex, longest: int
) -> Iterator[tuple[pd.DatetimeIndex, Answer]]:
    """The answer for each run of the days that are due."""
    length = _FIRST_WINDOW
    while len(due):
        days = due[due > due[-1] - pd.Timedelta(days=length)]
        answer = ask(replace(query, first=days[0].date(), last=days[-1].date()))
        yield days, answer
        due = due[: -len(days)]
        length = int(np.clip(_WINDOW_ROWS * len(days) / max(len(answer.rows), 1), 1, longest))


def side_by_side(
    rows: pd.DataFrame, days: pd.DatetimeIndex, name: str, dimensions: Sequence[str]
) -> pd.DataFrame:
    """A column for each part, named as it is stored. The rows for "others" are in none."""
    day, *labels, value = rows.columns
    rows = rows[rows[day].isin(days)].dropna()
    part, segments = pd.MultiIndex.from_frame(rows[labels]).factorize()
    names = [part_name(dict(zip(dimensions, each, strict=True)), dimensions) for each in segments]
    column, names = pd.factorize(pd.Index(names, dtype="str"))  # "" is "(not set)" too
    cell = days.get_indexer(rows[day]) * len(names) + column[part]
    size = len(days) * len(names)
    sums = np.bincount(cell, rows[value], size)
    values = np.where(np.bincount(cell, minlength=size), sums, np.nan)
    return pd.DataFrame(values.reshape(len(days), len(names)), days, f"{name}/" + names)


def judge(answer: Answer, parts: pd.DataFrame, totals: pd.Series) -> tuple[pd.Series, pd.Series]:
    """For each day: whether no part is withheld, and whether asking again could bring more."""
    rows = answer.rows
    has_others = parts.index.isin(rows["date"][rows.isna().any(axis=1)])
    is_withheld = has_others | answer.withholds
    is_short = parts.sum(axis=1) < (1 - ROUNDING) * totals
    is_empty = parts.isna().all(axis=1) & ~has_others
    return ~(is_short | is_withheld | is_empty), is_empty | (is_short & ~is_withheld)
