"""One change in a Poisson rate, by mean-field variational inference.

With q(tau) q(rate_1) q(rate_2), each factor's best form given the others is known: a Gamma for each
rate, and for tau a table that prefix sums fill in linear time. The prior is the `poisson` model's.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, entr, gammaln, softmax

from regimewatch.models.exact.fits import fit_measures
from regimewatch.models.fit import Fit
from regimewatch.models.job import Floats, Ints
from regimewatch.models.numerics.spans import TAIL, Spans
from regimewatch.models.regimes.poisson import describe_rates, prior_exposure
from regimewatch.models.sampling.refining import exact_stands, moved

TOLERANCE = 1e-9  # the rise in the ELBO at which the ascent stops
MOST_ITERATIONS = 1000


class Ascent(NamedTuple):
    """The factors where the ascent stopped."""

    chance: Floats  # q(tau), for each candidate
    shape: Floats  # with `exposure`, each rate's Gamma
    exposure: Floats
    elbo: tuple[float, ...]  # after each iteration
    settled: bool


def refine(exact: Fit) -> Fit:
    """The variational fit, starting from the exact date."""
    job, (change,) = exact.job, exact.boundaries
    shortest = job.options.min_length or 1
    candidates = np.arange(shortest, len(job.y) - shortest + 1)
    ascent = ascend(job.y, candidates, (candidates == change.at).astype(float))
    progress = {"elbo": ascent.elbo[-1], "iterations": len(ascent.elbo), "elbo_trace": ascent.elbo}
    if not ascent.settled:
        return exact_stands(exact, f"The ELBO still rose after {MOST_ITERATIONS} steps.", progress)

    at = int(candidates[ascent.chance.argmax()])
    earliest, latest = candidates[ascent.chance.cumsum().searchsorted([TAIL, 1 - TAIL])]
    spans = Spans(np.array([at]), len(job.y))
    told = describe_rates(job, spans, ascent.shape, ascent.exposure)
    return replace(
        exact,
        boundaries=moved(exact, [(earliest, at, latest)], told),
        parameters=told.parameters,
        fitted=told.fitted,
        fit=fit_measures(told, spans) | progress,
    )


def ascend(y: Floats, candidates: Ints, chance: Floats) -> Ascent:
    """Coordinate ascent from q(tau) = `chance`, over the `candidates` for the second start."""
    earlier = np.cumsum(y)[candidates - 1]
    events = np.stack([earlier, y.sum() - earlier])
    periods = np.stack([candidates, len(y) - candidates])
    prior = prior_exposure(y)
    constant = 2 * np.log(prior) - np.log(len(candidates)) - gammaln(y + 1).sum()

    elbo: list[float] = []
    while True:
        # Each update adds the expected statistics to the prior, never to the last iterate.
        shape, exposure = 1 + events @ chance, prior + periods @ chance
        # Right after that update, the rates' terms in the ELBO are their Gammas' normalizers.
        rates = np.sum(gammaln(shape) - shape * np.log(exposure))
        elbo.append(float(constant + rates + entr(chance).sum()))
        settled = len(elbo) > 1 and elbo[-1] - elbo[-2] < TOLERANCE
        if settled or len(elbo) == MOST_ITERATIONS:
            return Ascent(chance, shape, exposure, tuple(elbo), settled)
        log_rate, rate = digamma(shape) - np.log(exposure), shape / exposure
        chance = softmax(log_rate @ events - rate @ periods)
