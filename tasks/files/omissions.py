"""How to read the periods, between a file's own first and last, for which it has no row."""

from dataclasses import replace

import numpy as np

from regimewatch.tasks.files.combining import Rows
from regimewatch.tasks.files.options import Omitted, Period
from regimewatch.tasks.files.periods import count_periods
from regimewatch.tasks.files.reading import Reading
from regimewatch.tasks.files.remarks import omitting_tool, stated_range


def with_omissions(reading: Reading, rows: Rows, period: Period, given: Omitted | None) -> Reading:
    """Zero for counts from a tool that omits quiet periods, else missing; and a note on it."""
    frame, are_counts = reading.values, rows.are_counts()
    days = frame.index.to_numpy().astype("M8[D]")
    tool = omitting_tool(rows.table) if are_counts else None
    stated = stated_range(rows.table)
    if stated and period == "day" and not stated.start <= days[0] <= days[-1] <= stated.end:
        tool = None  # two ranges side by side, with no data between them

    has_row = np.zeros((len(rows.names), frame.size // len(rows.names)), bool)
    has_row[:, rows.slots] = True
    has_row = has_row.reshape(frame.shape[::-1]).T
    notes = reading.notes
    complete = has_row.all() and count_periods(days[0], days[-1], period) <= len(days)
    if are_counts and not (complete or given):
        how, other = (
            (f"zero, as {tool} omits quiet ones", "missing") if tool else ("missing", "zero")
        )
        notes += (
            f'{period.title()}s without a row count as {how}; omitted = "{other}" changes that.',
        )
    omitted = given or ("zero" if tool else "missing")
    return replace(reading, notes=notes, omitted=omitted, blank=frame.isna() & has_row)
