"""`volatility`: each regime is one spread of a price's returns, or of a rate's differences.

The sizes of the changes are taken as Gamma, with a shape that is measured: fat tails and bursts
that pass make each observation count for less, so that neither is read as a regime.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtri

from regimewatch.models.changes import changes_of, settle_kinds
from regimewatch.models.job import Floats, Job
from regimewatch.models.model import (
    Alerting,
    Bar,
    Description,
    Inputs,
    Model,
    Statistics,
    one_change_in,
)
from regimewatch.models.numerics.arithmetic import log_gamma, unchecked_log
from regimewatch.models.numerics.spans import TAIL, Spans, ratio
from regimewatch.models.numerics.windows import MEDIAN_SQUARE, totals

NORMAL_SHAPE = 1.75  # the squared mean of a normal value's size, over that size's variance
REACH = 31  # observations whose sizes say what is usual
LARGEST = 4.0  # times the usual size: a larger change counts as this
WILDEST = 5.0  # standard deviations: in the estimate, a larger change counts as this
# Bursts are measured between stretches this long: longer ones would mostly straddle real changes.
# They outlast such a stretch, so what they add to its variance counts this many times.
SPAN, OUTLAST = 30, 2.0
RARER = -1.5  # log odds: a slight change of spread is hardly spoken against
SHORTEST = 20


class Rows(NamedTuple):
    shape: Array
    size: Array


def inputs(job: Job) -> Inputs:
    (changes,) = changes_of(job)
    sizes = _sizes(changes[1:])
    worth = np.full(len(sizes), _worth(sizes))
    shortest = min(max(len(changes) // 10, 8), SHORTEST)
    y, x = np.append(0.0, worth * sizes), np.append(0.0, worth)
    return Inputs(y, x, shortest, one_change_in(len(changes)) + RARER)


def _sizes(changes: Floats) -> Floats:
    """With a mean of 1, and clipped against their neighbours."""
    if len(changes) < 3 or np.ptp(changes) <= 1e-9 * np.abs(changes).max():
        return np.ones(len(changes))
    sizes = np.abs(changes - np.median(changes))
    for _ in range(2):
        sizes = np.minimum(sizes, LARGEST * np.maximum(_others(sizes), sizes.mean() / 2))
    return np.asarray(np.maximum(sizes / sizes.mean(), 1e-3))


def _others(sizes: Floats) -> Floats:
    """The mean of each one's neighbours."""
    return np.asarray((REACH * uniform_filter1d(sizes, REACH) - sizes) / (REACH - 1))


def _worth(sizes: Floats) -> float:
    """The Gamma's shape, by how far neighbouring stretches mostly differ."""
    if len(sizes) < 3:
        return NORMAL_SHAPE
    variance = float(np.var(np.minimum(sizes / _others(sizes), 2 * LARGEST)))
    if (span := min(len(sizes) // 12, SPAN)) >= 5:
        running = np.cumsum(sizes)
        logs = np.log(running[span:] - running[:-span])
        lasting = span * np.median((logs[span:] - logs[:-span]) ** 2) / (2 * MEDIAN_SQUARE)
        lasting /= 1 + np.sqrt(span / len(sizes))  # less its error
        variance += OUTLAST * max(lasting - variance, 0.0)
    return 1 / max(variance, 1 / NORMAL_SHAPE)


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    return Statistics.single(Rows(*totals(jnp.nan_to_num(jnp.stack([x, y])))))


def evidence(start: Rows, end: Rows) -> Array:
    """A regime's inverse scale is exponential a priori, around that of the whole series."""
    shape = 1 + end.shape - start.shape
    return log_gamma(shape) - shape * unchecked_log(1 + end.size - start.size)


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    (changes,) = changes_of(job)
    used = np.isfinite(changes).astype(float)
    changes, counts = np.nan_to_num(changes), spans.sum(used)
    residuals = used * spans.centre(changes, used)
    variance = np.pi / 2 * spans.mean(np.abs(residuals), used) ** 2
    rests = 2 * spans.sum(used * (changes == 0)) > counts  # then its rare moves are all it has
    for _ in range(4):  # one crash would otherwise be all of a calm era's figure
        most = spans.spread(np.where(rests, np.inf, WILDEST * np.sqrt(variance)))
        clipped = np.clip(residuals, -most, most)
        variance = spans.sum(clipped**2) / np.maximum(counts - 1, 1)
    # The error of a log variance grows with the tails, and with how long bursts last.
    excess = used * (ratio(clipped**2, spans.spread(variance)) - 1)
    rho = np.clip(spans.persistence(excess), 0.0, 0.9)
    scatter = np.maximum(ratio(spans.sum(excess**2), counts), 2.0) * (1 + rho) / (1 - rho)
    reach = np.exp(-ndtri(TAIL) * np.sqrt(scatter / np.maximum(counts - 1, 1)) / 2)
    sigma = np.sqrt(variance)
    parameters = {"estimate": sigma, "estimate_low": sigma / reach, "estimate_high": sigma * reach}
    return Description(
        parameters | {"drift": spans.mean(changes, used)},
        spans.spread(sigma),
        spans.normal_log_likelihood(residuals, 1e-12 * float(changes.var())),
        size=2 * len(spans),
    )


MODEL = Model(
    inputs,
    statistics,
    evidence,
    describe,
    basis="changes",
    settle=settle_kinds,
    estimate="Volatility",
    aspect="noise",
    fits_level=False,
    caveat="Volatility is the standard deviation of the changes from one observation to the next: "
    "for a price, 0.01 is 1%. It says nothing of where the series goes. To describe that, use "
    'model="level".',
    alerting=Alerting(Bar(0.95, 10), Bar(0.95, 10), news_days=365, slack_days=30),
)
