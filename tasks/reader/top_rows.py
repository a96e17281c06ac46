"""Exports cut to their busiest rows, as GA4 cuts an exploration. What they lack is not zero."""

import numpy as np
import pandas as pd

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.combining import Rows
from regimewatch.tasks.reader.kinds import CellKind

_METRICS_SEEN = 30
_MATERIAL = 0.1  # of a usual day's sum


def may_be_cut(rows: Rows) -> bool:
    """Whether the rows are ranked by a metric, and stop before it has run down to one visit."""
    stamps, table = pd.Index(rows.stamps), rows.table
    if stamps.is_monotonic_increasing or stamps.is_monotonic_decreasing:
        return False
    columns = [at for at, kind in enumerate(table.kinds[:_METRICS_SEEN]) if kind == CellKind.NUMBER]
    numbers = {column: table.rough_numbers(column) for column in columns}
    ranking = [at for at, n in numbers.items() if n.is_monotonic_decreasing and n.nunique() > 1]
    counts = [column for column in columns if words.is_count(table.header[column])]
    return bool(ranking) and all(numbers[at].iloc[-1] not in (0, 1) for at in ranking + counts)


def check_sums(rows: Rows) -> None:
    """Refuse to add up days of which a cut may have taken much."""
    _, slots, listed = np.unique(rows.slots, return_inverse=True, return_counts=True)
    values = np.nan_to_num(rows.values[0])
    at_most_lost = values.min() * np.ptp(listed)
    if at_most_lost > _MATERIAL * np.median(np.bincount(slots, values)):
        raise InputError(
            f"it seems cut to its top {len(values):,} rows, so that some days lack a part of their "
            f"sum: {rows.table.place(-1)} is the last, yet not small. Export all rows, or only the "
            'date and the metric. If the file is whole, set combine = "sum".'
        )
