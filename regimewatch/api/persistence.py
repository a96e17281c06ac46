"""`ar1_posterior`: the persistence of one series, and how much its first value matters."""

from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Job
from regimewatch.models.options import Initial, Options, one_of
from regimewatch.models.sampling import first_value
from regimewatch.models.sampling.runner import estimates, mixing, worst
from regimewatch.tasks.prepare.jobs import prepare

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class AR1Posterior(pd.DataFrame):  # type: ignore[misc]
    """Rows `rho` and `sigma`; columns `mean`, `sd`, `low` and `high` (90%), `r_hat` and `ess`."""

    _metadata: ClassVar[list[str]] = ["_runs", "initial"]
    _runs: first_value.Runs
    initial: Initial

    @classmethod
    def of(cls, runs: first_value.Runs, initial: Initial) -> "AR1Posterior":
        """The table under one assumption, which keeps the draws under both."""
        table = cls([_summary(runs[initial].draws[name]) for name in first_value.PARAMETERS])
        table.index = pd.Index(first_value.PARAMETERS)
        table._runs, table.initial = runs, initial
        return table

    def under(self, initial: Initial) -> "AR1Posterior":
        """The table under either assumption, without sampling again."""
        one_of("initial", initial, Initial)
        return self.of(self._runs, initial)

    @property
    def draws(self) -> dict[str, Floats]:
        """Each parameter's draws, as (chain, draw)."""
        return self._runs[self.initial].draws

    @property
    def converged(self) -> bool:
        """Whether the chains behind this table converged."""
        return self._runs[self.initial].diagnostics.converged

    @property
    def notes(self) -> tuple[str, ...]:
        """Plain statements: that the assumptions disagree, or that a sampler failed."""
        diagnostics = worst(self._runs.values())
        failure = None if diagnostics.converged else diagnostics.complaint
        return tuple(filter(None, (failure, first_value.disagreement(self._runs))))

    def plot(self) -> "Figure":
        """Draw the posteriors under both assumptions in a new pyplot figure."""
        from matplotlib import pyplot

        from regimewatch.tasks.present.persistence_chart import draw

        return draw(pyplot.figure(), {initial: run.draws for initial, run in self._runs.items()})

    def __repr__(self) -> str:
        return "\n".join([repr(pd.DataFrame(self)), *self.notes])

    def _repr_html_(self) -> str:
        notes = (f"<p>{escape(note)}</p>" for note in self.notes)
        return "\n".join([self.to_html(), *notes])


def ar1_posterior(
    y: Any, initial: Initial = "conditional", *, intercept: bool = False, seed: int = 0
) -> AR1Posterior:
    """The posterior of `rho` and `sigma` in `y[t] = rho y[t - 1] + sigma e[t]`.

    Args:
        y: A pandas Series or an array. Values on either side of a missing one are not paired.
        initial: Whether the first value is taken as given (`conditional`) or as a draw from the
            `stationary` distribution.
        intercept: Whether `y` reverts to a mean of its own, rather than to 0.
        seed: For the sampler.

    Raises:
        ValueError: The data or the options allow no fit. The message says why.
    """
    one_of("initial", initial, Initial)
    values = _with_gaps(prepare(y, None, Options(model="ar1", seed=seed)))
    if not first_value.has_noise(values, intercept=intercept):
        raise FitError(
            f"An AR(1) needs at least {first_value.FEWEST_PAIRS} pairs of consecutive values, "
            "and some noise in them."
        )
    return AR1Posterior.of(first_value.sample_both(values, seed, intercept=intercept), initial)


def _with_gaps(job: Job) -> Floats:
    """The values, with a NaN where rows were missing. Shuffled rows cannot show where that was."""
    steps = np.diff(job.rows)
    in_order = (steps > 0).all() or (steps < 0).all()
    return np.insert(job.y, np.flatnonzero(in_order & (np.abs(steps) > 1)) + 1, np.nan)


def _summary(draws: Floats) -> dict[str, float]:
    mean, low, high = map(float, estimates(draws).values())
    r_hat, ess = mixing(draws)[:, 0]
    sd = float(draws.std())
    return {"mean": mean, "sd": sd, "low": low, "high": high, "r_hat": r_hat, "ess": ess}
