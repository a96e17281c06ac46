"""A fitted series as charts and tables show it, whether it comes from a fit or the database."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regimewatch.models.fit import Fit, Regime
from regimewatch.models.job import Floats
from regimewatch.models.model import Model
from regimewatch.models.options import Basis, Period
from regimewatch.models.periods import Spacing
from regimewatch.models.regimes import model_named


@dataclass(frozen=True)
class Timeline:
    """The observations, and what the fit made of them."""

    model: str
    basis: Basis | None
    y_name: str
    x_name: str
    index: pd.Index
    spacing: Spacing | None
    y: Floats
    x: Floats | None
    fitted: Floats
    probability: Floats
    regimes: list[Regime]

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """The timeline of a fit."""
        job = fit.job
        return cls(
            model=fit.model,
            basis=fit.basis,
            y_name=job.labels[0],
            x_name=job.labels[1],
            index=job.index,
            spacing=job.spacing,
            y=job.y,
            x=job.x,
            fitted=fit.fitted,
            probability=fit.start_probability,
            regimes=fit.regime_rows(job.index),
        )

    @property
    def told(self) -> Model:
        """The model, which says how its regimes are told."""
        return model_named(self.model, self.basis)

    @property
    def subject(self) -> str:
        """What a sentence calls the series or the pair."""
        if self.x is None:
            return self.y_name
        return f"{self.y_name} {'on' if self.told.several else 'and'} {self.x_name}"

    @property
    def period(self) -> Period | None:
        """What one observation covers, if they are dated and no day has several."""
        return self.spacing.period if self.spacing and self.spacing.days >= 1 else None

    @property
    def level(self) -> Floats | None:
        """The fitted values, where they are in the units of `y`."""
        return self.fitted if self.told.fits_level else None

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
