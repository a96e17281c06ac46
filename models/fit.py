"""What a fit found. It holds arrays; the tables are built when first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.aspects import Aspect, Move
from regimewatch.models.incidents.course import Course
from regimewatch.models.incidents.history import history
from regimewatch.models.job import Floats, Job
from regimewatch.models.options import Basis
from regimewatch.models.regimes import model_for, model_named


@dataclass(frozen=True)
class Change:
    """One boundary between regimes. `at`, `earliest` and `latest` are offsets into the index."""

    at: int  # the first observation of the new regime
    earliest: int  # with `latest`, the 90% interval, inclusive
    latest: int
    probability: float  # that the change is real, also if it lies just outside its interval
    interval_probability: float  # of at least one change within the interval
    before: float  # the adjoining regimes' `estimate`
    after: float
    # The same quantity just before and just after the boundary. These differ from `before` and
    # `after` where a regime drifts, and they give the change its direction and size.
    left: float
    right: float
    move: Move | None = None  # unset: the level, from `left` to `right`

    @property
    def moved(self) -> Move:
        """What moved most, and from what to what."""
        return self.move or Move("level", self.left, self.right)

    @property
    def aspect(self) -> Aspect:
        """What moved most."""
        return self.moved.aspect

    @property
    def certainty(self) -> float:
        """`probability`, under the name that it has in `regimes.start_certainty`."""
        return self.probability


class Regime(NamedTuple):
    """A row of the `regimes` view. The fields with defaults describe the change that began it."""

    start_date: Any
    end_date: Any
    observations: int
    estimate: float
    estimate_low: float
    estimate_high: float
    start_earliest: Any = None
    start_latest: Any = None
    start_probability: Any = None
    start_certainty: Any = None
    level_before: Any = None
    level_after: Any = None
    aspect: Any = None
    aspect_before: Any = None
    aspect_after: Any = None
    regressor: Any = None


@dataclass(frozen=True)
class Fit:
    """The posterior over one series' regimes."""

    job: Job
    boundaries: tuple[Change, ...]  # between the regimes that are shown
    # What tracking and alerts use: the changes of the posterior with a free number of regimes and
    # persistence allowed for. Without `blocks`, `breaks` or independent errors, the boundaries.
    changes: tuple[Change, ...]
    start_probability: Floats  # for each observation, under that same free posterior
    count_probability: Floats  # of 1, 2, ... regimes
    parameters: Mapping[str, Floats]  # by regime: estimate, estimate_low, estimate_high, the rest
    # For each observation, in the units of `y`: the regime's level without weekday factors, or
    # the regression line. For `correlation`, the regime's r.
    fitted: Floats
    fit: Mapping[str, Any]  # log_likelihood, parameters, aic, bic, and any sampler diagnostics
    notes: tuple[str, ...] = ()
    converged: bool = True  # False: a sampler failed, these are the exact results, do not alert
    draws: Mapping[str, Floats] = field(default_factory=dict)  # (chain, draw, ...), from `nuts`
    shape: Floats | None = None  # as in `Description`

    @property
    def model(self) -> str:
        """The name of the model that was fitted."""
        return str(self.job.options.model)

    @property
    def basis(self) -> Basis | None:
        """What was fitted of the series, if the model has a choice."""
        return model_for(self.job.options).basis if model_named(self.model).by_basis else None

    @cached_property
    def course(self) -> Course | None:
        """The series less its cycles, if its model has incidents."""
        return None if self.shape is None else Course(self.job, self.shape)

    @cached_property
    def incidents(self) -> pd.DataFrame:
        """One row for each step, outage and slide in traffic: its dates, its size and its cost."""
        return history(self.course, self.job.index, self.changes)

    @cached_property
    def changepoints(self) -> pd.DataFrame:
        """One row for each boundary: where, its 90% interval, how sure, and what moved."""
        at, earliest, latest = (
            np.array([getattr(change, name) for change in self.boundaries], dtype=np.int64)
            for name in ("at", "earliest", "latest")
        )
        index = self.job.index
        return pd.DataFrame(
            {
                "position": self.job.rows[at],
                "date": index.take(at),
                "earliest": index.take(earliest),
                "latest": index.take(latest),
                **{
                    name: np.array([getattr(change, name) for change in self.boundaries], float)
                    for name in ("probability", "interval_probability")
                },
                "aspect": np.array([change.aspect for change in self.boundaries], object),
            },
            copy=False,
        )

    def regime_rows(self, dates: Any) -> list[Regime]:
        """The regimes that are shown. `dates` labels each observation, as the job's index does."""
        edges = [0, *(change.at for change in self.boundaries), len(dates)]
        began = [
            (
                dates[c.earliest],
                dates[c.latest],
                c.interval_probability,
                c.probability,
                c.left,
                c.right,
                *c.moved,
            )
            for c in self.boundaries
        ]
        estimates = zip(*(self.parameters[n].tolist() for n in Regime._fields[3:6]), strict=True)
        return [
            Regime(dates[start], dates[end - 1], end - start, *estimate, *how)
            for (start, end), estimate, how in zip(
                pairwise(edges), estimates, [(), *began], strict=True
            )
        ]

    @cached_property
    def regimes(self) -> pd.DataFrame:
        """One row for each regime: its dates, its estimate with a 90% interval, its parameters."""
        spans = zip(*self.regime_rows(self.job.index), strict=True)
        return pd.DataFrame(
            dict(zip(Regime._fields[:3], spans, strict=False)) | {**self.parameters}
        )

    @cached_property
    def probability(self) -> pd.Series:
        """The probability that a regime starts at each observation."""
        return pd.Series(self.start_probability, index=self.job.index, name="probability")

    @cached_property
    def block_probability(self) -> pd.Series:
        """The posterior over the number of regimes."""
        blocks = pd.RangeIndex(1, len(self.count_probability) + 1, name="blocks")
        return pd.Series(self.count_probability, index=blocks, name="probability")
