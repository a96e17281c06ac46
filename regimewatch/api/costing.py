"""`impact`: what a change cost."""

from dataclasses import dataclass
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd

from regimewatch.models.cost.loss import cost_of
from regimewatch.models.errors import FitError
from regimewatch.models.moments import Moments, times_of

_FEWEST_BEFORE = 4  # values


@dataclass(frozen=True, repr=False, eq=False)
class Impact:
    """A series against what was expected of it. A gain is a negative loss."""

    expected: pd.Series  # from the change on, had nothing changed
    observed: pd.Series
    lost: float
    lost_low: float  # the ends of a 90% interval
    lost_high: float

    def summary(self) -> str:
        """The loss or the gain, in plain words."""
        from regimewatch.tasks.present.costs import impact_words

        return impact_words(self.observed, self.lost, self.lost_low, self.lost_high)

    def __repr__(self) -> str:
        return f"<Impact: {self.summary()}>"


def impact(y: Any, at: Any, end: Any = None, controls: Any = None) -> Impact:
    """Expected less observed, from a date on.

    Args:
        y: A dated Series. Missing values count on neither side.
        at: The first date after the change; for an undated series, its label or position.
        end: The last date to count. Unset, it is the series' last.
        controls: A table of series that the change did not touch, which sharpen the estimate.

    Raises:
        ValueError: The data or the dates allow no estimate. The message says why.
    """
    if np.ndim(y) != 1:
        raise FitError("y must be one series. Give the others as controls.")
    y = _in_order(pd.Series(y), "y")
    first, last = Moments(y.index).span(at, end, _FEWEST_BEFORE)
    observed = y.iloc[first : last + 1]
    if y.iloc[:first].count() < _FEWEST_BEFORE or not observed.count():
        raise FitError(f"y needs {_FEWEST_BEFORE} values before at ({at}), and one from it on.")
    others = None if controls is None else _controls(controls, y.index[: last + 1], first)
    cost = cost_of(y.to_numpy()[: last + 1], y.index[: last + 1], first, controls=others)
    return Impact(pd.Series(cost.expected, observed.index, name=y.name), observed, *cost[1:])


def _in_order(data: Any, name: str) -> Any:
    if not len(data):
        raise FitError(f"{name} is empty.")
    which, times = times_of(data.index.to_series())
    if len(times) < len(which):
        raise FitError(f"{name} has several values for {times[np.bincount(which).argmax()]}.")
    try:
        data = data.astype(float)
    except (TypeError, ValueError):
        raise FitError(f"{name} must hold numbers.") from None
    if np.isinf(data.to_numpy()).any():
        raise FitError(f"{name} holds an infinite value.")
    return data.iloc[np.argsort(which)].set_axis(times.rename(data.index.name))


def _controls(controls: Any, index: pd.Index, first: int) -> Any:
    table = _in_order(pd.DataFrame(controls), "controls")
    zones = [each.tz for each in (index, table.index) if isinstance(each, pd.DatetimeIndex)]
    if len(zones) == 2 and None in zones:  # both are taken to be of one wall clock
        index, table = pd.DatetimeIndex(index).tz_localize(None), table.tz_localize(None)
    table = table[~table.index.duplicated()].reindex(index)
    useful = (table.iloc[:first].count() >= _FEWEST_BEFORE) & (table.iloc[first:].count() > 0)
    if not useful.any():
        warn("No control has values on y's dates both before and after at.", stacklevel=3)
    return table.to_numpy().T[useful.to_numpy()]
