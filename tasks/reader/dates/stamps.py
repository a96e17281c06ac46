"""A column of written dates, which may carry a time of day or be ranges."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow.compute as pc

from regimewatch.models.periods import period_lasting
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.clock import at_times
from regimewatch.tasks.reader.dates.damage import DateError
from regimewatch.tasks.reader.dates.row_times import RowTimes
from regimewatch.tasks.reader.dates.spelled import in_common_era, parse_dates
from regimewatch.tasks.reader.dates.weeks import WEEK_NUMBER
from regimewatch.tasks.reader.kinds import CLOCK, HALF_DAY, matches, plain
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.periods import Days
from regimewatch.tasks.reader.remarks import stated_range
from regimewatch.tasks.reader.table import Table

_RANGE = re.compile(r"(?:from )?(.*\d.*?)(?: [-–] | ?[–~] ?| to |(?<=-\d\d)[,/](?=\d{4}-))(.*\d.*)")
_FROM_THE_TIME = rf"(t|,? )(({HALF_DAY}) ?)?\d\d?:.*"
_UP_TO_THE_TIME = r"^[^:]*[\d.)日일],?[t ]"


def read_stamps(cells: Cells, options: ReadOptions) -> RowTimes:
    texts = pc.utf8_lower(plain(cells.texts))
    timed = matches(texts, f".*[t ]{CLOCK}")
    dates = pc.if_else(timed, pc.replace_substring_regex(texts, _FROM_THE_TIME, ""), texts)
    encoded = dates.dictionary_encode()
    which, spelled = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    ranges = [found for text in spelled if (found := _RANGE.fullmatch(text))]
    are_ranges = len(ranges) == len(spelled)
    if are_ranges:
        spelled = [_with_year(*found.groups()) for found in ranges]
    try:
        spelled = in_common_era(spelled, cells.table.header)
        days, period = parse_dates(spelled, options, stated_range(cells.table))
    except DateError as error:
        raise cells.fault(which == error.index, error.problem) from None
    stamps = days[which].astype("M8[s]")
    if timed.any():
        times = pc.replace_substring_regex(texts, _UP_TO_THE_TIME, "")
        stamps = at_times(stamps, pc.if_else(timed, times, "0:00"))
    times = RowTimes(stamps[cells.which], period)
    return _with_ends(times, days, [r[2] for r in ranges], options) if are_ranges else times


def read_parts(table: Table, year: int, parts: Sequence[int], options: ReadOptions) -> RowTimes:
    """Dates spread over columns: the year, then a quarter, a month, or a month and a day."""
    unit = words.unit(table.header[parts[0]])
    if unit == "week":
        raise table.fault(0, parts[0], WEEK_NUMBER)
    columns = [table.grid.texts.take(table.codes(column)) for column in (year, *parts)]
    joined = pc.binary_join_element_wise(*columns, "-q" if unit == "quarter" else "-")
    encoded = pc.replace_substring_regex(joined, r"(?i)(q)q|\.0\b", r"\1").dictionary_encode()
    cells = Cells.of(table, parts[0])
    return read_stamps(
        replace(cells, texts=encoded.dictionary, which=encoded.indices.to_numpy()), options
    )


def _with_year(start: str, end: str) -> str:
    """In "Dec 29 - Jan 4, 2025" the start has no year of its own, and lies in the one before."""
    year = re.search(r"\d{4}", end)
    if not year or re.search(r"\d{4}", start):
        return start
    return f"{start} {int(year[0]) - ('dec' in start and 'jan' in end)}"


def _with_ends(times: RowTimes, starts: Days, ends: list[str], options: ReadOptions) -> RowTimes:
    """The longest range tells the period, as a few steps between part periods cannot."""
    try:
        days, _ = parse_dates([end.partition("(")[0] for end in ends], options, None)
    except DateError:  # as in "Jan 1 - 7, 2025"
        return times
    longest = (days - starts).astype(int).max() + 1
    return replace(times, period=times.period or period_lasting(longest), last_day=days.max())
