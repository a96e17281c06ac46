"""How to read the periods, between a file's own first and last, for which it has no row."""

from dataclasses import replace

import numpy as np

from regimewatch.models.options import Period
from regimewatch.tasks.reader.combining import Rows
from regimewatch.tasks.reader.options import Omitted, ReadOptions
from regimewatch.tasks.reader.periods import count_periods
from regimewatch.tasks.reader.reading import Reading
from regimewatch.tasks.reader.remarks import omitting_tool, stated_range
from regimewatch.tasks.reader.top_rows import check_sums, may_be_cut


def with_omissions(
    reading: Reading, rows: Rows, every_row: Rows, period: Period, options: ReadOptions
) -> Reading:
    """Zero for counts from a tool that omits quiet periods, else missing; and a note on it."""
    frame, are_counts, given = reading.values, rows.are_counts(), options.omitted
    days = frame.index.to_numpy().astype("M8[D]")
    tool = omitting_tool(rows.table) if are_counts else None
    stated = stated_range(rows.table)
    usual: Omitted = "zero" if tool else "missing"
    why = f", as {tool} omits quiet ones" if tool else ""
    if stated and period == "day" and not stated.start <= days[0] <= days[-1] <= stated.end:
        usual, why = "missing", ""  # two ranges side by side, with no data between them
    elif tool and may_be_cut(every_row):
        usual, why = "missing", ", as the export may be cut to its top rows"
        if not options.combine:
            check_sums(rows)

    has_row = np.zeros((len(rows.names), frame.size // len(rows.names)), bool)
    has_row[:, rows.slots] = True
    has_row = has_row.reshape(frame.shape[::-1]).T
    notes = reading.notes
    complete = has_row.all() and count_periods(days[0], days[-1], period) <= len(days)
    if are_counts and not (complete or given):
        other = "missing" if usual == "zero" else "zero"
        notes += (
            f"{period.title()}s without a row count as {usual}{why}; "
            f'omitted = "{other}" changes that.',
        )
    return replace(reading, notes=notes, omitted=given or usual, blank=frame.isna() & has_row)
