"""`poisson`: each regime is one rate, Gamma a priori, as in the textbook."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import special

from regimewatch.models.job import Floats, Job
from regimewatch.models.model import (
    Description,
    Inputs,
    Model,
    Statistics,
    one_change_in,
    require_counts,
)
from regimewatch.models.numerics.arithmetic import log_gamma, unchecked_log
from regimewatch.models.numerics.spans import TAIL, Spans
from regimewatch.models.numerics.windows import totals


class Rows(NamedTuple):
    periods: Array
    events: Array
    exposure: Array  # the prior: rate ~ Gamma(1, exposure)


def prior_exposure(y: Floats) -> float:
    """The prior is exponential, with about the series' mean: one event in this many periods."""
    return len(y) / (float(y.sum()) + 1)


def inputs(job: Job) -> Inputs:
    exposure = np.full(len(job.y), prior_exposure(job.y))
    return Inputs(job.y, exposure, min_length=1, log_odds=one_change_in(len(job.y)))


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    rows = Rows(jnp.arange(len(y), dtype=float), totals(jnp.nan_to_num(y)), jnp.full(len(y), x[0]))
    return Statistics.single(rows)


def evidence(start: Rows, end: Rows) -> Array:
    # Less the sum of log y!, which every segmentation shares.
    shape = 1 + end.events - start.events
    exposure = start.exposure + end.periods - start.periods
    return unchecked_log(start.exposure) + log_gamma(shape) - shape * unchecked_log(exposure)


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    shape, exposure = 1 + spans.sum(job.y), prior_exposure(job.y) + spans.lengths
    return describe_rates(job, spans, shape, exposure)


def describe_rates(job: Job, spans: Spans, shape: Floats, exposure: Floats) -> Description:
    """Regimes whose rates are Gamma(shape, exposure)."""
    rate = shape / exposure
    fitted = spans.spread(rate)
    parameters = {
        "estimate": rate,
        "estimate_low": special.gammaincinv(shape, TAIL) / exposure,
        "estimate_high": special.gammaincinv(shape, 1 - TAIL) / exposure,
    }
    terms = special.xlogy(job.y, fitted) - fitted - special.gammaln(job.y + 1)
    return Description(parameters, fitted, float(terms.sum()), size=len(spans))


MODEL = Model(
    inputs,
    statistics,
    evidence,
    describe,
    settle=lambda job: require_counts(job, (job.y < 0) | (job.y != np.rint(job.y))),
    errors=("ar1", "independent"),  # the default is no choice, and the other is what it assumes
    combine="sum",
    sizes="relative",
)
