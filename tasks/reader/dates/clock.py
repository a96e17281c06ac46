"""Times of day and their zones."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.dates.row_times import DAY
from regimewatch.tasks.reader.kinds import CLOCK, matches, plain

Seconds = NDArray[np.timedelta64]
Stamps = NDArray[np.datetime64]

_HOUR = 3600
_AFTERNOON = r"p.*|下午|午後|오후"


def read_clock(cells: Cells) -> Seconds:
    """A column of hours or times, for each row."""
    texts = pc.utf8_lower(plain(cells.texts))
    texts = pc.replace_substring_regex(texts, r"^(\d\d?)(?:\.0+)?( ?[ap]m)?$", r"\1:00\2")
    cells.refuse(~matches(texts, CLOCK), "is not a time of day. Correct the cell.")
    return np.asarray(parse_times(texts)[0][cells.which])


def parse_times(texts: pa.Array) -> tuple[Seconds, Seconds]:
    """How long after midnight each lower-case time is, and how far its zone is ahead of UTC."""
    encoded = texts.dictionary_encode()
    parts = pc.extract_regex(encoded.dictionary, CLOCK)

    def number(name: str) -> NDArray[np.int64]:
        return np.asarray(pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.int64()))

    half = pc.binary_join_element_wise(parts.field("early"), parts.field("late"), "")
    on_the_dial = number("hour") % 12 + 12 * matches(half, _AFTERNOON)
    hours = np.where(matches(half, ""), number("hour"), on_the_dial)
    times = np.minimum(hours * _HOUR + number("minute") * 60 + number("second"), DAY - 1)
    ahead = number("zone_hours") * _HOUR + number("zone_minutes") * 60
    offsets = np.where(matches(parts.field("sign"), "-"), -ahead, ahead)
    which = encoded.indices.to_numpy()
    return times[which].astype("m8[s]"), offsets[which].astype("m8[s]")


def at_times(days: Stamps, times: pa.Array) -> Stamps:
    """Local time, but daily rows stamped at midnight UTC keep their day in whatever zone."""
    after_midnight, offsets = parse_times(times)
    local = days + after_midnight
    utc = local - offsets
    return np.asarray(local if (utc.view(np.int64) % DAY).any() else utc)


def settle_midnights(stamps: Stamps) -> Stamps:
    """London's midnights, written in UTC, fall at 23:00 in summer, and two would share a day."""
    times = stamps.view(np.int64) % DAY
    winter, summer = times == 0, times == DAY - _HOUR
    if winter.any() and (winter | summer).all():
        return np.asarray(stamps + summer * np.timedelta64(_HOUR, "s"))
    return stamps
