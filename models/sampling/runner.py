"""Sample a model, judge whether its chains converged, and try harder if they did not."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin

from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import TAIL
from regimewatch.models.runtime.compiler import SCALAR
from regimewatch.models.runtime.programs import program
from regimewatch.models.sampling.chains import CHAINS, DRAWS, Effort, Start, run_chains

EFFORTS = (Effort(0.8, 1, 1), Effort(0.9, 4, 8))
SHORT = 128  # observations, padded
MOST_R_HAT = 1.02
LEAST_ESS = 100 * CHAINS
MOST_DIVERGING = 0.01  # as a share of the iterations after warm-up


class Diagnostics(NamedTuple):
    """How a run went, by its worst parameter."""

    r_hat: float
    ess: float
    divergences: int
    iterations: int  # after warm-up, in all chains
    attempts: int

    @property
    def converged(self) -> bool:
        """Whether the draws can be trusted. A NaN fails every comparison."""
        smooth = self.divergences <= MOST_DIVERGING * self.iterations
        return self.r_hat < MOST_R_HAT and self.ess >= LEAST_ESS and smooth

    @property
    def complaint(self) -> str:
        """What to say of a run that did not converge."""
        return (
            f"The sampler did not converge in {self.attempts} attempts (R-hat {self.r_hat:.2f}, "
            f"effective sample size {self.ess:.0f}, {self.divergences} divergences)."
        )


class Run(NamedTuple):
    """The draws of every site, as (chain, draw, ...)."""

    draws: dict[str, Floats]
    diagnostics: Diagnostics


def sample(
    model: Callable[[Any], None], data: Any, start: Start, seed: int, rugged: tuple[str, ...] = ()
) -> Run:
    """Draw from `model(data)`. One program serves all data of the same shapes."""
    # A stored program calls LAPACK, which JAX links only once it has lowered such a call.
    jax.jit(jnp.linalg.cholesky).lower(np.eye(2, dtype=np.float32))
    name = repr((model.__module__, model.__name__, rugged, numpyro.__version__))
    longest = max(max(np.shape(own), default=1) for own in jax.tree.leaves(data))
    flags = SCALAR if longest <= SHORT else None
    for attempt, effort in enumerate(EFFORTS, 1):
        seeds = np.random.SeedSequence([seed, attempt]).generate_state(2)
        arguments = jax.tree.map(np.asarray, (data, start, effort, seeds))
        with jax.enable_x64(True):
            compiled = program(name, partial(run_chains, model, rugged), *arguments, flags=flags)
            draws, divergences = jax.tree.map(np.array, compiled(*arguments))
        r_hat, ess = np.concatenate([mixing(values) for values in draws.values()], axis=1)
        counts = int(divergences.sum()), CHAINS * DRAWS * effort.thinning, attempt
        diagnostics = Diagnostics(float(r_hat.max()), float(ess.min()), *counts)
        if diagnostics.converged:
            break
    return Run(draws, diagnostics)


def mixing(draws: Floats) -> Floats:
    """Split R-hat and effective sample size, as two rows, of each entry that is not fixed."""
    entries = draws.reshape(*draws.shape[:2], -1)
    moving = entries[..., np.ptp(entries, axis=(0, 1)) != 0]
    if not moving.size:
        return np.empty((2, 0))
    return np.stack([split_gelman_rubin(moving), effective_sample_size(moving)])


def worst(runs: Iterable[Run]) -> Diagnostics:
    """The diagnostics of the run that went least well."""
    return max((run.diagnostics for run in runs), key=lambda own: (not own.converged, own.r_hat))


def estimates(draws: Floats) -> dict[str, Floats]:
    """The posterior mean with its 90% interval."""
    low, high = np.quantile(draws, [TAIL, 1 - TAIL], axis=(0, 1))
    return {"estimate": draws.mean(axis=(0, 1)), "estimate_low": low, "estimate_high": high}
