"""What one file says."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regimewatch.models.options import Period
from regimewatch.tasks.reader.options import Omitted
from regimewatch.tasks.reader.periods import every_period


@dataclass(frozen=True)
class Reading:
    """A file's series, and what the file shows about them.

    `values` has a column for each series and a row for each date that the file lists, or for each
    position if `period` is None. `first_whole` and `last_whole` are None where the file does not
    show whether that period was counted to its end.
    """

    values: pd.DataFrame
    column: tuple[str, ...]
    notes: tuple[str, ...] = ()
    period: Period | None = None
    first_whole: bool | None = None
    last_whole: bool | None = None
    exported_on: date | None = None
    omitted: Omitted = "missing"
    blank: pd.DataFrame | None = None  # true where the file has a row, but no number in it

    def filled(self) -> pd.DataFrame:
        """The values, with zeros for the quiet periods that the file's tool leaves out."""
        if self.omitted == "missing" or self.period is None:
            return self.values
        listed = self.values.fillna(0.0)
        if self.blank is not None:
            listed = listed.mask(self.blank)
        return listed.reindex(every_period(listed.index, self.period), fill_value=0.0)

    def series(self) -> pd.Series:
        """The first series as written. Undated rows keep their gaps, and so their positions."""
        series = self.values.iloc[:, 0]
        if self.period is not None:
            series = series.dropna()
        whole = (series % 1 == 0).all() and series.abs().max() < 2**53
        return series.astype("int64") if whole else series


def holds_counts(values: ArrayLike) -> bool:
    """Whether no value is negative or a fraction. Counts add up, and grow until a period ends."""
    numbers = np.asarray(values)
    return not ((numbers < 0) | (np.floor(numbers) < numbers)).any()
