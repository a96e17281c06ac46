"""Which columns date a table's rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.files import words
from regimewatch.tasks.files.date_numbers import Reader, number_reader
from regimewatch.tasks.files.kinds import Kind, matches
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.stamps import read_written, seconds_of_day, timeline_of_texts
from regimewatch.tasks.files.table import Table
from regimewatch.tasks.files.timeline import DAY, Timeline

_SEARCHED = 50  # columns; the dates of a wide table are at one end


@dataclass(frozen=True)
class Dating:
    column: int
    reader: Reader
    parts: tuple[int, ...] = ()  # month and day, where `column` is only the year
    clock: int | None = None

    @property
    def columns(self) -> set[int]:
        return {self.column, *self.parts} | ({self.clock} if self.clock is not None else set())

    def is_dated(self, table: Table) -> NDArray[np.bool_]:
        """Which rows have something meant as a date."""
        kinds, usual = table.cell_kinds(self.column), table.kinds[self.column]
        if usual == Kind.NUMBER:
            return np.asarray(kinds == Kind.NUMBER)
        if usual == Kind.DATE and not (kinds == Kind.TEXT).any():
            return np.asarray(kinds >= Kind.CLOCK)
        which, texts = table.distinct(self.column)
        return np.asarray((kinds == Kind.DATE) | matches(texts, r"[^:]{0,20}\d[^:]{0,20}")[which])

    def read(self, table: Table, options: ReadOptions) -> Timeline:
        if self.parts:
            timeline = _joined(table, self.column, self.parts, options)
        else:
            timeline = self.reader(table, self.column, options)
        stamps = timeline.stamps
        if self.clock is not None:
            stamps = stamps.astype("M8[D]") + _clock(table, self.clock).astype("m8[s]")
        return replace(timeline, stamps=_one_a_day(stamps))


def find_dating(table: Table, date_column: str | None) -> Dating | None:
    if date_column is not None:
        if len(found := table.find(date_column)) != 1:
            return None
        reader = _reader(table, found[0], named=True) or read_written
        return _with_helpers(table, Dating(found[0], reader))
    width = len(table.header)
    ends = [column for column in range(width) if min(column, width - column) < _SEARCHED]
    datings = [
        Dating(column, reader)
        for column in (ends if width > 1 else ())
        if words.metric(table.header[column]) is None or table.kinds[column] == Kind.DATE
        if (reader := _reader(table, column, _is_named(table.header[column])))
    ]

    def merit(dating: Dating) -> tuple[bool, bool, bool, int]:
        name, cells = table.header[dating.column], table.sample[:, dating.column]
        variety = len(np.unique(cells))
        return (
            variety > 1,
            table.kinds[dating.column] != Kind.TEXT,
            _is_named(name) or not name,
            variety,
        )

    return _with_helpers(table, max(datings, key=merit)) if datings else None


def _is_named(name: str) -> bool:
    """ "Date" and "Nth day" name dates; "30 days", "Time on page" and "Users per day" do not."""
    found = words.tokens(name)
    measured = any(word[0].isdigit() and len(word) < 4 for word in found) or name[:1].isdigit()
    wordy = "time" in found and len(found) > 2
    return words.is_date(name) and not (
        measured
        or wordy
        or words.is_rate(name) > words.is_ordinal(name)
        or any(map(words.is_count, found))
    )


def _reader(table: Table, column: int, named: bool) -> Reader | None:
    kind = table.kinds[column]
    if kind == Kind.NUMBER:
        return number_reader(table, column, named)
    if kind == Kind.TEXT:
        texts = table.grid.texts.take(table.sample[:, column])
        pattern = r".*\d.*" if named else r"[\pL\pM]{3,}\.?( de)? (19|20)\d\d"
        return read_written if matches(texts, pattern).mean() > 0.5 else None
    return read_written if kind == Kind.DATE else None


def _with_helpers(table: Table, dating: Dating) -> Dating:
    """Add the columns that hold the month, the day or the hour apart from the date."""
    units = {words.unit(name): column for column, name in enumerate(table.header[:_SEARCHED])}
    clocks = (
        column
        for column, kind in enumerate(table.kinds)
        if kind == Kind.CLOCK
        and _is_named(table.header[column])
        and len(words.tokens(table.header[column])) == 1
    )
    dating = replace(dating, clock=units.get("hour", next(clocks, None)))
    if dating.clock == dating.column:
        dating = replace(dating, clock=None)
    if units.get("year") != dating.column:
        return dating
    names = (
        ("month", "day") if "month" in units else ("quarter",) if "quarter" in units else ("week",)
    )
    return replace(dating, parts=tuple(units[name] for name in names if name in units))


def _joined(table: Table, year: int, parts: tuple[int, ...], options: ReadOptions) -> Timeline:
    unit = words.unit(table.header[parts[0]])
    if unit == "week":
        raise table.fault(
            0,
            parts[0],
            "is a week's number, and tools number weeks differently. Export dates or ISO weeks.",
        )
    columns = [table.grid.texts.take(table.codes(column)) for column in (year, *parts)]
    joined = pc.binary_join_element_wise(*columns, "-q" if unit == "quarter" else "-")
    which, texts = pd.factorize(
        pc.replace_substring_regex(joined, r"(?i)(q)q|\.0\b", r"\1").to_pandas()
    )
    return timeline_of_texts(table, parts[0], which, pa.array(list(texts)), options)


def _clock(table: Table, column: int) -> NDArray[np.int64]:
    which, texts = table.distinct(column)
    texts = pc.replace_substring_regex(texts, r"^(\d\d?)(?:\.0+)?( ?[AaPp][Mm])?$", r"\1:00\2")
    if (unfit := ~matches(texts, r"\d\d?:\d\d.*")).any():
        raise table.fault(
            int(unfit[which].argmax()), column, "is not a time of day. Correct the cell."
        )
    return seconds_of_day(texts)[which]


def _one_a_day(stamps: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """Local midnights written in UTC cross midnight with summer time, and two would share a day."""
    seconds = stamps.astype(np.int64)
    time = seconds % DAY
    if not time.any() or not np.isin(time, (0, DAY - 3600)).all():
        return stamps
    return (
        np.asarray(((seconds + 3600) // DAY * DAY).astype("M8[s]")) if (time == 0).any() else stamps
    )
