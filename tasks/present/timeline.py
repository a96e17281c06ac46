"""A fitted series as charts and tables show it, whether it comes from a fit or the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from regimewatch.models.changes import guess_kind, steps_of
from regimewatch.models.fit import Fit, Regime
from regimewatch.models.job import Floats
from regimewatch.models.model import Model
from regimewatch.models.options import Basis, Kind, Period
from regimewatch.models.periods import Spacing
from regimewatch.models.regimes import model_named

_ENDS = ("", "_low", "_high")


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
    further: Sequence[str] = ()  # the names of the regressors after `x`
    parameters: Mapping[str, Floats] = field(default_factory=dict)  # by regime
    stated_kinds: Sequence[Kind | None] | None = None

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
            further=[name for name, _ in job.further],
            parameters=fit.parameters,
            stated_kinds=job.options.kinds,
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
        if self.further:
            *first, last = self.x_name, *self.further
            return f"{self.y_name} on {', '.join(first)} and {last}"
        link = "out of" if self.told.is_ratio else "on" if self.told.several else "and"
        return f"{self.y_name} {link} {self.x_name}"

    @property
    def period(self) -> Period | None:
        """What one observation covers, if they are dated and no day has several."""
        return self.spacing.period if self.spacing and self.spacing.days >= 1 else None

    @property
    def level(self) -> Floats | None:
        """The fitted values, where they are in the units of `y`."""
        return self.fitted if self.told.fits_level else None

    @property
    def _series(self) -> list[tuple[str, Floats]]:
        return [(self.y_name, self.y), *([] if self.x is None else [(self.x_name, self.x)])]

    @cached_property
    def kinds(self) -> Sequence[Kind | None]:
        """Of `y` and `x`, if their changes were fitted."""
        if self.told.basis != "changes":
            return [None, None]
        return self.stated_kinds or [guess_kind(*each)[0] for each in self._series]

    def as_fitted(self) -> list[Floats]:
        """`y` and any `x`, or their changes if the fit is of those."""
        pairs = zip(self._series, self.kinds, strict=False)
        return [steps_of(values, kind) if kind else values for (_, values), kind in pairs]

    def is_logarithmic(self, which: int) -> bool:
        """Whether `y` (0) or `x` (1) is a price that moves enough to need such an axis."""
        values = self._series[which][1]
        return self.kinds[which] == "price" and bool(values.max() > 2 * values.min())

    @property
    def window(self) -> int:
        """The observations behind each value of `rolling`."""
        return int(np.clip(len(self.y) // 20, 20, 250))

    @property
    def rolling(self) -> Floats | None:
        """The correlation or volatility around each date, to set the regimes against."""
        if self.told.aspect not in ("correlation", "noise") or len(self.y) < 2 * self.window:
            return None
        y, *x = map(pd.Series, self.as_fitted())
        near = y.rolling(self.window, center=True)
        values = (near.corr(x[0]) if x else near.std()).to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    @property
    def estimates(self) -> dict[str, list[Regime]]:
        """The regimes for each of several regressors, with its slope as their estimate."""
        if not self.further:
            return {"": self.regimes}
        return {
            name: [
                regime._replace(
                    **{f"estimate{end}": self.parameters[f"slope_{name}{end}"][k] for end in _ENDS}
                )
                for k, regime in enumerate(self.regimes)
            ]
            for name in (self.x_name, *self.further)
        }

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
