"""`ar1`: each regime is an AR(1) with its own mean, persistence and noise.

A regime is conditioned on its first value, which is rarely typical of it. That value is given the
spread of the whole series, so that all segmentations account for the same observations.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.stats import norm

from regimewatch.models.job import Job
from regimewatch.models.model import Description, Inputs, Model, Statistics, one_change_in
from regimewatch.models.numerics.linear import Products, noise_evidence, running_products, solve
from regimewatch.models.numerics.spans import Spans, interval, ratio, standardized
from regimewatch.models.numerics.windows import mean_or, shift


class Rows(NamedTuple):
    before: Products
    through: Products  # with the observation at the boundary
    first: Array  # its log density
    noise: Array  # the scale of the priors


def inputs(job: Job) -> Inputs:
    y = standardized(job.y)
    return Inputs(y, y, min_length=10, log_odds=one_change_in(len(y)))


def statistics(y: Array, x: Array, flavour: None) -> Statistics:
    one = jnp.ones_like(y)
    before = running_products([one, shift(y, 1), y])
    through = jax.tree.map(lambda total: shift(total, -1, 0.0), before)
    noise = mean_or((y - shift(y, 1)) ** 2, 1.0) / 2 + 1e-8
    rows = Rows(before, through, norm.logpdf(jnp.nan_to_num(y)), noise * one)
    return Statistics.single(rows)


def evidence(start: Rows, end: Rows) -> Array:
    sums = end.before.since(start.through)
    squares, occam = solve(sums, start.noise)
    return start.first + occam + noise_evidence(sums.n, squares, start.noise)


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    used = np.ones(len(job.y))
    used[spans.starts] = 0.0
    earlier, now = spans.centre(spans.previous(job.y), used), spans.centre(job.y, used)
    spread = spans.sum(used * earlier**2)
    rho = ratio(spans.sum(used * earlier * now), spread)
    residuals = used * (now - spans.spread(rho) * earlier)
    freedom = np.maximum(spans.lengths - 3, 1)
    variance = spans.sum(residuals**2) / freedom
    mean = spans.mean(job.y)
    parameters = interval(rho, np.sqrt(ratio(variance, spread)), freedom)
    parameters |= {"mean": mean, "sigma": np.sqrt(variance)}
    log_likelihood = spans.normal_log_likelihood(residuals, 1e-12 * float(job.y.var()))
    return Description(parameters, spans.spread(mean), log_likelihood, size=3 * len(spans))


MODEL = Model(
    inputs,
    statistics,
    evidence,
    describe,
    sampler="ar1",
    gradual=False,
    estimate="Persistence",
    aspect="persistence",
    decimals=2,
)
