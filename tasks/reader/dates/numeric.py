"""Dates written as bare numbers: 20240131, years, spreadsheet serials and Unix times."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.offsets import are_offsets, read_offsets
from regimewatch.tasks.reader.dates.row_times import DAY, Reader, RowTimes
from regimewatch.tasks.reader.dates.stamps import read_stamps
from regimewatch.tasks.reader.kinds import matches, plain
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.table import Table

_YEAR_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_COMPACT = rf"{_YEAR_MONTH}(0[1-9]|[12]\d|3[01])(([01]\d|2[0-3])([0-5]\d){{0,2}})?(\.0+)?"
_DOTTED_MONTH = r"(19|20)\d\d\.(0[1-9]|1[0-2])|(0?[1-9]|1[0-2])\.(19|20)\d\d"
_BARE = r"\d+(\.\d+)?([eE]\+?\d+)?"
_SERIAL_ZERO = np.datetime64("1899-12-30", "s")
_SERIAL_OF_1970 = 25_569  # smaller numbers are as likely R's or pandas' days since then
_ROWS_SEEN = 100_000


def number_reader(table: Table, column: int, named: bool) -> Reader | None:
    """How to read this column as dates, if its numbers and its name show that it holds them.

    Counts can look like years, serials or Unix times, so those need a name or steady steps.
    """
    texts = plain(table.grid.texts.take(pd.unique(table.codes(column)[:_ROWS_SEEN])))
    texts = texts.filter(matches(texts, _BARE))
    if not len(texts):
        return None
    name, values = table.header[column], np.asarray(texts.cast(pa.float64()))
    is_index = column == 0 or not name or words.is_counter(name)
    leads = len(values) > 2 and is_index and np.isfinite(values).all()
    step = np.median(np.abs(np.diff(values))) if leads else np.nan
    if matches(texts, _COMPACT).mean() > 0.9 and (named or len(texts) > 2):
        return _compact
    if matches(texts, _YEAR_MONTH).all() and (named or step == 1):
        return _compact
    if named and matches(texts, _DOTTED_MONTH).all():
        return read_stamps
    if are_offsets(table, column, texts, values):
        return lambda cells, options: read_offsets(cells, _numbers(cells), options)
    if matches(texts, r"(1\d|2[01])\d\d(\.0+)?").all() and (named or step == 1):
        return _years
    are_serials = values.min() > 10_000 and _SERIAL_OF_1970 < values.max() < 80_000
    if are_serials and (named or step in (1, 7, 31)):
        return _serials
    rounded = matches(texts, r"\d\.\d{1,5}E.*").all()  # as a spreadsheet shows 2024013123
    if 1e8 < values.min() <= values.max() < 1e19 and (named or step % 3600 == 0) and not rounded:
        return _unix_times
    return None


def _numbers(cells: Cells) -> NDArray[np.float64]:
    texts = plain(cells.texts)
    cells.refuse(~matches(texts, _BARE), "is not a date like the others. Correct the cell.")
    return np.asarray(texts.cast(pa.float64()))


def _respelled(cells: Cells, options: ReadOptions, spell: Callable[[str], str]) -> RowTimes:
    digits = (f"{number:.0f}" for number in _numbers(cells))
    return read_stamps(replace(cells, texts=pa.array(map(spell, digits), pa.string())), options)


def _compact(cells: Cells, options: ReadOptions) -> RowTimes:
    def spell(text: str) -> str:
        day = "-".join(filter(None, (text[:4], text[4:6], text[6:8])))
        return f"{day} {text[8:10]}:{text[10:12] or '00'}:{text[12:] or '00'}" if text[8:] else day

    return _respelled(cells, options, spell)


def _years(cells: Cells, options: ReadOptions) -> RowTimes:
    return replace(_respelled(cells, options, lambda text: f"{text}-1-1"), period="year")


def _serials(cells: Cells, _: ReadOptions) -> RowTimes:
    seconds = (_numbers(cells) * DAY).round().astype(np.int64)
    return RowTimes(_SERIAL_ZERO + seconds[cells.which])


def _unix_times(cells: Cells, _: ReadOptions) -> RowTimes:
    seconds = _numbers(cells)
    while seconds.max() > 7e9:  # past the year 2190, so milliseconds or finer
        seconds = seconds / 1000
    cells.refuse(seconds < 1e8, "is not a time in the unit of the others. Correct the cell.")
    return RowTimes(seconds.round().astype(np.int64).astype("M8[s]")[cells.which])
