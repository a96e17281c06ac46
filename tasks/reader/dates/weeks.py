"""Weeks by number. Tools count them differently, so the file has to show whose count it is."""

import re

import numpy as np
import pandas as pd

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.kinds import matches, plain
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.remarks import is_from_google, stated_range
from regimewatch.tasks.reader.table import Table

WEEK_NUMBER = "is a week's number, and tools number weeks differently. Export dates or ISO weeks."


def are_weeks(table: Table, column: int) -> bool:
    """Such as 202405 or 2024-05, which up to the twelfth week look like months; or Google's 05."""
    name, texts = table.header[column], table.sampled(column)
    if not ("week" in words.units(name) or re.search("week|wk$", words.key(name))):
        return False
    is_alone = words.unit(name) == "week" and "year" not in map(words.unit, table.header)
    year = "?" if is_alone and is_from_google(table) and stated_range(table) else ""
    numbered = matches(texts, rf"((19|20)\d\d[-/.]?){year}(0?[1-9]|[1-4]\d|5[0-3])")
    is_offset = matches(texts, "0+").any()
    return bool(numbered.mean() > 0.5 and not (is_offset or words.mentions_count(name)))


def read_weeks(cells: Cells, _: ReadOptions) -> RowTimes:
    is_iso, stated = "iso" in words.key(cells.name), stated_range(cells.table)
    if not (is_iso or (stated and is_from_google(cells.table))):
        raise cells.table.fault(0, cells.columns[0], WEEK_NUMBER)
    days = pd.date_range(*stated or ("1900", "2100"))
    year, week, weekday = days.isocalendar().to_numpy(int).T
    if not is_iso:  # Google's start on Sunday, and 1 January is in the first
        weekday = weekday % 7 + 1
        year, week = days.year, (days.day_of_year - weekday + 6) // 7 + 1
    written = [re.sub(r"^(\d{4})?[-/.]?0?", r"\1 ", t) for t in plain(cells.texts).to_pylist()]
    keys = [f"{y if written[0][0] != ' ' else ''} {w}" for y, w in zip(year, week, strict=True)]
    starts = pd.Series(days - pd.to_timedelta(weekday - 1, "D")).groupby(keys)
    found = starts.agg(["first", "nunique"]).reindex(written)
    problem = "is no week, or several, of the file's range. Export dates, or at most a year."
    cells.refuse(np.asarray(found["nunique"] != 1), problem)
    return RowTimes(found["first"].to_numpy("M8[s]")[cells.which], "week")
