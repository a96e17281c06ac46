"""A fitted series as charts and tables show it, whether it comes from a fit or the database."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.models.job import Floats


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


def subject(model: str, y_name: str, x_name: str | None) -> str:
    """What a sentence calls a series or a pair."""
    if x_name is None:
        return y_name
    return f"{y_name} {'and' if model == 'correlation' else 'on'} {x_name}"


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
        return subject(self.model, self.y_name, None if self.x is None else self.x_name)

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
