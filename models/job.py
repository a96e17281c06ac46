"""The unit of fitting: one series or aligned pair, with its options."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Kind, Options, Period
from regimewatch.models.periods import Spacing

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Kinds(NamedTuple):
    """What a source says of its series, where the options do not."""

    stated: Kind | None = None
    usual: Kind | None = None  # for its service, which settles only a doubtful case


@dataclass(frozen=True)
class Job:
    """Observations in order, none of them missing, and options whose `model` is set."""

    index: pd.Index  # each observation's date, or its label in undated input
    rows: Ints  # each observation's 0-based row in the caller's `y`
    y: Floats
    x: Floats | None
    options: Options  # `breaks` are offsets into `index` here
    notes: tuple[str, ...] = ()  # choices made for the caller, as sentences
    names: tuple[str | None, str | None] = (None, None)  # of `y` and `x`
    spacing: Spacing | None = None  # of the dates, if there are any
    further: tuple[tuple[str, Floats], ...] = ()  # the regressors after `x`, with their labels
    tabled: bool = False  # the regressors came as a table, so results name each slope
    source_kinds: tuple[Kinds, ...] = ()  # for each series, if they come from sources

    @property
    def series(self) -> list[tuple[str, Floats]]:
        """`y`, then whatever it is set against, each with its label."""
        first = [] if self.x is None else [(self.labels[1], self.x)]
        return [(self.labels[0], self.y), *first, *self.further]

    @property
    def period(self) -> Period | None:
        """What one observation covers, if they are dated and no day has several."""
        return self.spacing.period if self.spacing and self.spacing.days >= 1 else None

    @property
    def labels(self) -> tuple[str, str]:
        """What messages call `y` and `x`."""
        return self.names[0] or "y", self.names[1] or "x"


def first_value(index: pd.Index, values: Floats, wrong: Any) -> str:
    """The first value at which `wrong` is true, and where it stands."""
    place = int(np.argmax(wrong))
    return f"{values[place]:g} at {str(index[place]).removesuffix(' 00:00:00')}"
