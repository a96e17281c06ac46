"""From a caller's long table to the rows around a change, as `explain` takes them."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.causes.explaining import FEWEST_BEFORE, Table
from regimewatch.models.causes.segments import Dimension
from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Ints
from regimewatch.models.moments import Moments, times_of
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dimensions import NOT_SET
from regimewatch.tasks.settings.base import nearest

_ENOUGH = 1000  # events: with fewer, up to four weeks after the change are used
_HISTORY = 13  # times the stretch after the change, in whole cycles


def check_columns(frame: pd.DataFrame, **columns: Any) -> None:
    """Refuse a table that lacks a column, naming the argument that asked for it."""
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise FitError("The table must be a DataFrame with a row for each date and segment.")
    for argument, names in columns.items():
        if names == []:
            raise FitError(f"{argument} must name at least one column.")
        for name in names if isinstance(names, list) else [] if names is None else [names]:
            if (count := list(frame.columns).count(name)) > 1:
                raise FitError(f"{argument}: several columns are named {name!r}.")
            if not count:
                hint = nearest(str(name), list(map(str, frame.columns)))
                raise FitError(f"{argument}: the table has no column {name!r}. {hint}")


def without_totals(frame: pd.DataFrame, by: Sequence[Hashable], value: Hashable) -> pd.DataFrame:
    """Rows for "Total" or "All" would count their parts twice. No part is larger than they are."""
    for name in by:
        codes, labels = pd.factorize(frame[name])
        totals = [n for n, each in enumerate(labels.tolist()) if words.is_total(str(each))]
        if totals and len(labels) > len(totals):
            sums = np.bincount(codes + 1, np.nan_to_num(amounts(frame[value])))[1:]
            frame = frame[~np.isin(codes, [n for n in totals if sums[n] == sums.max()])]
    return frame


def amounts(column: pd.Series) -> Floats:
    """A column of things that add up. NaN is not known."""
    try:
        values: Floats = column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise FitError(f"The column {column.name!r} must hold numbers.") from None
    if (wrong := (values < 0) | np.isinf(values)).any():
        raise FitError(
            f"The column {column.name!r} must hold amounts that add up, such as counts, "
            f"but has {values[wrong][0]:g}."
        )
    return values


def around(
    frame: pd.DataFrame,
    value: Hashable,
    by: Sequence[Hashable],
    at: Any,
    out_of: Hashable | None = None,
    date_column: Hashable = "date",
    end: Any = None,
) -> Table:
    """The rows before `at`, and those from it to `end` or else for about a week."""
    which, times = times_of(frame[date_column])
    moments, events = Moments(times), amounts(frame[value])
    trials = None if out_of is None else amounts(frame[out_of])
    first, last = moments.span(at, end, FEWEST_BEFORE)
    period = (moments.slots - moments.slots[first])[which]
    is_known = ~np.isnan(events if trials is None else events + trials)
    after = int(moments.slots[last] - moments.slots[first]) + 1
    if end is None:
        after = min(after, _stretch(moments.cycles, period[is_known], events[is_known]))
    reach = _HISTORY * (after + max(moments.cycles, default=1))
    kept = np.flatnonzero((period < after) & (period >= -reach))
    useful = is_known[kept] if trials is None else is_known[kept] & (trials[kept] > 0)
    seen = np.unique(period[kept][useful])
    if (seen < 0).sum() < FEWEST_BEFORE or not (seen >= 0).any():
        raise FitError(
            f"{value!r} needs values in {FEWEST_BEFORE} periods just before {at}, and in one after."
        )
    leaf, dimensions = leaves_of(frame[list(by)].take(kept))
    trials = None if trials is None else trials[kept]
    return Table(dimensions, leaf, period[kept], events[kept], trials, moments.cycles)


def leaves_of(labels: pd.DataFrame) -> tuple[Ints, list[Dimension]]:
    """Each row's combination of values, and each combination's values."""
    leaf, columns = np.zeros(len(labels), np.int64), []
    for name in labels:
        codes, distinct = pd.factorize(labels[name])
        values = [*distinct.tolist(), NOT_SET]
        columns.append(Dimension(name, np.where(codes < 0, values.index(NOT_SET), codes), values))
        leaf, _ = pd.factorize(leaf * len(values) + columns[-1].codes)
    example = np.empty(leaf.max() + 1, np.int64)
    example[leaf] = np.arange(len(leaf))
    return leaf, [each._replace(codes=each.codes[example]) for each in columns]


def _stretch(cycles: tuple[int, ...], period: Ints, events: Floats) -> int:
    """How many periods show a change best: later ones bring changes of their own."""
    cycle = max(min(cycles, default=0), 7)
    usual = events[(period < 0) & (period >= -cycle)].sum()
    return cycle * int(np.clip(np.ceil(_ENOUGH / max(usual, 1)), 1, 4))
