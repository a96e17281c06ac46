"""A fitted series as charts and tables show it, whether it comes from a fit or the database."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.models.job import Floats
from regimewatch.tasks.files.options import Period
from regimewatch.tasks.periods import period_of


class Regime(NamedTuple):
    """A row of `regimes`. The fields with defaults describe the change that began it."""

    start_date: Any
    end_date: Any
    estimate: float
    estimate_low: float
    estimate_high: float
    start_earliest: Any = None
    start_latest: Any = None
    start_certainty: float = np.nan
    level_before: float = np.nan
    level_after: float = np.nan


@dataclass(frozen=True)
class Timeline:
    """The observations, and what the fit made of them."""

    model: str
    basis: str
    y_name: str
    x_name: str
    index: pd.Index
    y: Floats
    x: Floats | None
    fitted: Floats
    probability: Floats
    regimes: list[Regime]

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """The timeline of a fit."""
        job, index = fit.job, fit.job.index
        starts: list[tuple[Any, ...]] = [
            (index[c.earliest], index[c.latest], c.certainty, c.left, c.right)
            for c in fit.boundaries
        ]
        spans = fit.regimes[list(Regime._fields[:5])].itertuples(index=False)
        y_name, x_name = job.names
        return cls(
            model=fit.model,
            basis=job.options.basis,
            y_name=y_name or "y",
            x_name=x_name or "x",
            index=index,
            y=job.y,
            x=job.x,
            fitted=fit.fitted,
            probability=fit.start_probability,
            regimes=[Regime(*span, *how) for span, how in zip(spans, [(), *starts], strict=True)],
        )

    @property
    def subject(self) -> str:
        """What a sentence calls the series or the pair."""
        if self.x is None:
            return self.y_name
        return f"{self.y_name} {'and' if self.model == 'correlation' else 'on'} {self.x_name}"

    @property
    def period(self) -> Period | None:
        """What one observation covers, if they are dated and no day has several."""
        index = self.index
        has_period = isinstance(index, pd.DatetimeIndex) and index.normalize().is_unique
        return period_of(index) if has_period else None

    @property
    def level(self) -> Floats | None:
        """The fitted values, where they are in the units of `y`."""
        return None if self.model == "correlation" else self.fitted

    @property
    def ceiling(self) -> float | None:
        """Where to end the axis of `y`, if a few spikes would otherwise flatten all the rest."""
        if self.level is None:
            return None
        low, usual = self.y.min(), max(np.quantile(self.y, 0.98), self.level.max())
        top = float(low + 1.4 * (usual - low))
        return top if usual > low and self.y.max() - low > 1.5 * (top - low) else None

    @property
    def peak(self) -> float:
        """Where to end the probability axis. A sure change with a vague date has a low peak."""
        highest = self.probability[1:].max() if len(self.regimes) > 1 else 1
        return next((top for top in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if highest <= top), 1.0)
