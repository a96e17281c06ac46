"""What a model gives the engine, and what it makes of the answer."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
from jax import Array

from regimewatch.models.engine.problem import Rows
from regimewatch.models.job import Floats, Job
from regimewatch.models.spans import Spans

FEWEST_PER_CHANGE = 50  # observations, a priori, however short the series
# The log odds of a change in how two series relate, less those of a change in one. Such a change
# may be slight, which the evidence then hardly speaks against.
RARER_IN_PAIRS = -2.3


class Inputs(NamedTuple):
    """One job's arrays and its prior over segmentations."""

    y: Floats
    x: Floats
    min_length: int  # unless the caller sets one
    log_odds: float  # of a change at any one boundary
    min_last: int | None = None  # for the last regime, where that may be shorter
    flavour: Hashable = None  # what `statistics` is compiled for
    span: int = 0  # the padding must reach this far, where that is more than the length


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


class Model(Protocol):
    """A model. `statistics` and `evidence` are traced by JAX; the others run on NumPy."""

    __name__: str

    def inputs(self, job: Job) -> Inputs:
        """Turn a job into arrays."""

    def statistics(self, y: Array, x: Array, flavour: Any) -> Statistics:
        """Sufficient statistics at every boundary, from the arrays padded with NaN."""

    def evidence(self, start: Any, end: Any) -> Array:
        """The log marginal likelihood of a regime, from the rows at its two boundaries."""

    def describe(self, job: Job, spans: Spans, extras: Any, candidate: int) -> Description:
        """Summarize the regimes of one segmentation."""


def one_change_in(length: int, most: int = 1000) -> float:
    """Log odds that expect one change in a series, or one in `most` observations of a long one."""
    return -float(np.log(min(max(length, FEWEST_PER_CHANGE), most)))
