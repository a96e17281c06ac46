"""A column of written dates, which may carry a time of day or be ranges."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.files.date_text import DateError, parse_dates
from regimewatch.tasks.files.kinds import CLOCK, matches, plain
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.remarks import stated_range
from regimewatch.tasks.files.table import Table
from regimewatch.tasks.files.timeline import DAY, Timeline

_RANGE = re.compile(r"(?:from )?(.*\d.*?)(?: [-–] | ?[–~] ?| to |(?<=-\d\d)[,/](?=\d{4}-))(.*\d.*)")
_AFTERNOON = r"p.*|下午|午後|오후"


def read_written(table: Table, column: int, options: ReadOptions) -> Timeline:
    which, texts = table.distinct(column)
    return timeline_of_texts(table, column, which, texts, options)


def timeline_of_texts(
    table: Table, column: int, which: NDArray[np.intp], texts: pa.Array, options: ReadOptions
) -> Timeline:
    """`which` gives each row's text. Faults are laid at `column`."""
    texts = pc.utf8_lower(plain(texts))
    clock = rf"(?:t|,? ){CLOCK}$"
    encoded = pc.replace_substring_regex(texts, clock, "").dictionary_encode()
    day_of_text = encoded.indices.to_numpy()
    spelled = encoded.dictionary.to_pylist()
    ranges = [_RANGE.fullmatch(text) for text in spelled]
    if all(ranges):
        spelled = [_with_year(found[1], found[2]) for found in ranges if found]
    try:
        days, period = parse_dates(spelled, options, stated_range(table))
    except DateError as error:
        row = int((day_of_text[which] == error.index).argmax())
        raise table.fault(row, column, error.problem) from None
    stamps = days[day_of_text].astype("M8[s]")
    if (timed := matches(texts, f".*{clock}")).any():
        parts = pc.extract_regex(pc.if_else(timed, texts, " 0:00"), clock)
        stamps = _on_their_days(stamps + _seconds(parts), _offsets(parts.field("zone")))
    last = ranges[int(days.argmax())]
    return Timeline(stamps[which], period, _range_end(last[2]) if last else None)


def seconds_of_day(texts: pa.Array) -> NDArray[np.int64]:
    """For texts that are times of day."""
    return _seconds(pc.extract_regex(pc.utf8_lower(plain(texts)), CLOCK))


def _with_year(start: str, end: str) -> str:
    """In "Dec 29 - Jan 4, 2025" the start has no year of its own, and lies in the one before."""
    year = re.search(r"\d{4}", end)
    if not year or re.search(r"\d{4}", start):
        return start
    return f"{start} {int(year[0]) - ('dec' in start and 'jan' in end)}"


def _range_end(text: str) -> np.datetime64 | None:
    try:
        return np.datetime64(parse_dates([text], ReadOptions(), None)[0][0])
    except DateError:
        return None


def _seconds(parts: pa.StructArray) -> NDArray[np.int64]:
    hour, minute, second = (
        np.asarray(pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.int64()))
        for name in ("hour", "minute", "second")
    )
    half = pc.binary_join_element_wise(parts.field("early"), parts.field("late"), "")
    hour = np.where(matches(half, ""), hour, hour % 12 + 12 * matches(half, _AFTERNOON))
    return np.asarray(np.minimum(hour * 3600 + minute * 60 + second, DAY - 1))


def _offsets(zones: pa.Array) -> NDArray[np.int64]:
    """Seconds ahead of UTC."""

    def offset(zone: str) -> int:
        found = re.search(r"([-+])(\d\d):?(\d\d)?", zone)
        return (
            int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60) if found else 0
        )

    encoded = zones.dictionary_encode()
    return np.array([offset(zone) for zone in encoded.dictionary.to_pylist()])[
        encoded.indices.to_numpy()
    ]


def _on_their_days(
    stamps: NDArray[np.datetime64], offsets: NDArray[np.int64]
) -> NDArray[np.datetime64]:
    """Daily rows stamped at midnight UTC stay on that day in whatever zone they are shown."""
    utc = stamps - offsets
    return stamps if (utc.astype(np.int64) % DAY).any() else utc
