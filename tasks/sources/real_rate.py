"""The real rate: a nominal rate minus year-on-year inflation, in percentage points."""

from collections.abc import Mapping
from typing import ClassVar

import pandas as pd

from regimewatch.models.periods import CALENDAR_UNITS, spacing_of
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.base import BaseSettings
from regimewatch.tasks.sources.base import Source


class Parts(BaseSettings):
    """The names of the two series behind a real rate."""

    nominal: str
    prices: str


class RealRateSource(Source):
    """A real rate for each month, or for each quarter or year if a part is that slow."""

    key: ClassVar = "real_rate"
    remote: ClassVar = False

    real_rate: Parts

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.real_rate.nominal, self.real_rate.prices

    def derive(self, inputs: Mapping[str, pd.Series]) -> pd.Series:
        parts = [inputs[name] for name in self.inputs]
        periods = {spacing_of(part.index).period for part in parts} | {"month"}
        unit = [unit for period, unit in CALENDAR_UNITS.items() if period in periods][-1]
        nominal, prices = (part.resample(f"{unit}S").mean() for part in parts)
        if (prices <= 0).any():
            raise InputError(f"{self.real_rate.prices} is not a price index: it is not positive.")
        # By date and not by rows, because months can be missing: there is no CPI for 2025-10.
        year_before = prices.shift(freq=pd.DateOffset(years=1))
        rate = (nominal - 100 * (prices / year_before - 1)).dropna()
        if rate.empty:
            raise InputError(
                f"No date has {self.real_rate.nominal}, {self.real_rate.prices}, and "
                f"{self.real_rate.prices} of a year before."
            )
        return rate
