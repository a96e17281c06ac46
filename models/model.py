"""What a model declares: its mathematics, the data that it takes, its words and its alerts."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from jax import Array

from regimewatch.models.aspects import Aspect, Move
from regimewatch.models.engine.problem import Rows
from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Job, first_value
from regimewatch.models.numerics.spans import Spans
from regimewatch.models.options import Basis, Errors, Options

FEWEST_PER_CHANGE = 50  # observations, a priori, however short the series
# The log odds of a change in how two series relate, less those of a change in one. Such a change
# may be slight, which the evidence then hardly speaks against.
RARER_IN_PAIRS = -2.3


class Inputs(NamedTuple):
    """One job's arrays and its prior over segmentations."""

    y: Floats
    x: Floats  # a row for each regressor, if there are several
    min_length: int  # unless the caller sets one
    log_odds: float  # of a change at any one boundary
    min_last: int | None = None  # for the last regime, where that may be shorter
    flavour: Hashable = None  # what `statistics` is compiled for
    span: int = 0  # the padding must reach this far, where that is more than the length
    found: Sequence[int] = ()  # changes that the model has found itself, and taken out of `y`
    aside: Any = None  # if set, `describe` gets the pair of the extras and this


class Statistics(NamedTuple):
    """The rows have a leading axis of candidates, of which the engine takes the best supported."""

    rows: Rows
    extras: Any = ()  # for `describe`
    favour: Array | None = None  # added to the log odds of a change, by candidate and boundary

    @classmethod
    def single(cls, rows: Rows, extras: Any = ()) -> "Statistics":
        """For a model with one candidate, whose rows lack that axis."""
        return cls(jax.tree.map(lambda row: row[None], rows), extras)


class Description(NamedTuple):
    """The regimes of one segmentation, in the data's units."""

    parameters: Mapping[str, Floats]  # estimate, estimate_low, estimate_high, then the model's own
    fitted: Floats
    log_likelihood: float
    size: int  # the number of parameters, the dates of changes aside
    # The estimate just before and just after each change, if a regime can drift.
    sides: tuple[Floats, Floats] | None = None
    r_squared: float | None = None
    # What moved most at each change. Unset: the model's `aspect`, from one side to the other.
    moves: Sequence[Move] | None = None
    # The share of each change's probability that survives a check which the evidence leaves out.
    support: Sequence[float] | None = None
    # The changes, by their offsets, that only repeat a season, and so begin no regime.
    seasonal: Sequence[int] = ()
    # What each observation would be at a level of 1. A model that gives this has incidents.
    shape: Floats | None = None


class Bar(NamedTuple):
    """What confirms a change."""

    probability: float = 0.95
    observations: int = 5  # since the change


class Alerting(NamedTuple):
    """When a model's changes are news. `python -m benchmarks.alerts` measures the effect."""

    fall: Bar = Bar()
    rise: Bar = Bar()
    news_days: int = 90  # a change found later than this is a new reading of history,
    slow_evidence: bool = True  # unless it may take years to show, and it began the current regime
    slack_days: int = 7  # how far two datings of one change may lie apart


@dataclass(frozen=True, eq=False)
class Model:
    """A model, with all that others ask of it. JAX traces `statistics` and `evidence`."""

    inputs: Callable[[Job], Inputs]
    # Sufficient statistics at every boundary, from `y` and `x` padded with NaN, and the flavour.
    statistics: Callable[[Array, Array, Any], Statistics]
    # The log marginal likelihood of a regime, from the rows at its two boundaries.
    evidence: Callable[[Any, Any], Array]
    # The regimes of one segmentation, given the extras and the candidate that was chosen.
    describe: Callable[[Job, Spans, Any, int], Description]

    paired: bool = False  # it takes a second series
    several: bool = False  # and more, all in one fit
    basis: Basis = "levels"  # what it fits of the series
    errors: tuple[Errors, ...] = ("ar1",)  # the values of that option that it can honour
    # Refuses data that it cannot fit, and settles the options that depend on the data.
    settle: Callable[[Job], Job] = lambda job: job
    # Where it can do better than the engine: (earliest, at, latest) of the one change in a span,
    # given the engine's.
    dating: Callable[[Job, slice, tuple[int, int, int]], tuple[int, int, int]] | None = None
    combine: Literal["mean", "sum"] = "mean"  # a faster series' values, over a slower one's period
    by_basis: Mapping[Basis | None, "Model"] = field(default_factory=dict)  # its other forms
    sampler: str | None = None  # the module of `sampling` that refines it by NUTS
    gradual: bool = True  # whether that has transitions, and so takes `sharpness`

    # How a change is sized: as a share of the level before, as a move between -1 and 1, or as a
    # difference, whose sign says little since a regime is more than its estimate.
    sizes: Literal["relative", "correlation", "difference"] = "difference"
    estimate: str = "Mean"  # what a table calls the estimate,
    aspect: Aspect = "level"  # and a sentence
    decimals: int | None = None  # of the estimate; unset, three significant digits
    fits_level: bool = True  # `fitted` is in the units of `y`; else it is the estimate
    is_ratio: bool = False  # `y` is out of `x`, and a split source divides both
    drifts: bool = False  # a regime can rise or fall with no change
    caveat: str | None = None  # what its regimes cannot tell
    alerting: Alerting = field(default_factory=Alerting)

    def check_options(self, options: Options) -> None:
        """Refuse an option that the model cannot honour."""
        if options.basis not in (None, self.basis):
            raise FitError(
                f"The {options.model} model fits {self.basis}, so it takes no "
                f'basis="{options.basis}".'
            )
        if options.errors not in self.errors:
            raise FitError(
                f'errors="{options.errors}" does not apply to the {options.model} model.'
            )
        if options.method == "nuts" and not self.sampler:
            nuts = [f'basis="{basis}"' for basis, form in self.by_basis.items() if form.sampler]
            unless = f", except with {nuts[0]}" if nuts else ""
            unless = unless or (f' with basis="{self.basis}"' if options.basis else "")
            raise FitError(f'method="nuts" does not apply to the {options.model} model{unless}.')
        if options.sharpness is not None and not self.gradual:
            raise FitError(
                f"The {options.model} model has no gradual transitions, so it takes no sharpness."
            )


def require_counts(job: Job, wrong: Any) -> Job:
    """The job, unless any of its values is `wrong`."""
    if wrong.any():
        raise FitError(
            f"The {job.options.model} model needs counts, but {job.labels[0]} is "
            f'{first_value(job.index, job.y, wrong)}. For measurements, use model="level".'
        )
    return job


def one_change_in(length: int, most: int = 1000) -> float:
    """Log odds that expect one change in a series, or one in `most` observations of a long one."""
    return -float(np.log(min(max(length, FEWEST_PER_CHANGE), most)))
