"""The real rate: a nominal rate minus year-on-year inflation, in percentage points."""

import ast
from typing import ClassVar

from regimewatch.tasks.settings.base import BaseSettings
from regimewatch.tasks.sources.formula import Computed, parse


class Parts(BaseSettings):
    """The names of the two series behind a real rate."""

    nominal: str
    prices: str


class RealRateSource(Computed):
    """A real rate for each month, or for each quarter or year if a part is that slow."""

    key: ClassVar = "real_rate"

    real_rate: Parts

    @property
    def tree(self) -> ast.expr:
        return parse(f"{self.real_rate.nominal!r} - yoy(monthly({self.real_rate.prices!r}))")
