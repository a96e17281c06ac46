"""The forward and backward recursion over nodes.

Messages begin with an axis of layers. With a fixed number of blocks, layer `k` holds the
segmentations with `k` changes so far. With a free number there is one layer for all.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import logsumexp

from regimewatch.models.engine.problem import Nodes, Problem


class Messages(NamedTuple):
    """Log sums over all segmentations on either side of each node, with the node's own prior."""

    band: Array  # (nodes, band) log evidence of the regime from node `j - 1 - d` to node `j`
    forward: Array  # (layers, nodes)
    backward: Array  # (layers, nodes)
    log_evidence: Array


def sources(problem: Problem) -> Array:
    """(nodes, band): the node `j - 1 - d` at which each entry of a band starts. Negative: none."""
    return jnp.arange(problem.layout.nodes)[:, None] - 1 - jnp.arange(problem.layout.band)


def evidence_band(problem: Problem, nodes: Nodes) -> Array:
    """The log evidence of every regime that runs from one node to another."""
    source = sources(problem)
    band = problem.score(nodes.at[jnp.maximum(source, 0)], nodes.at[:, None])
    used = jnp.arange(len(nodes.at)) <= nodes.last
    return jnp.where((source >= 0) & used[:, None], band, -jnp.inf)


def sweep(problem: Problem, band: Array, log_prior: Array, origin: Array) -> tuple[Array, Array]:
    """Sum over segmentations from node `origin` on: what reaches each node, and what leaves it."""
    layers = max(problem.layout.layers, 1)
    first = jnp.full(layers, -jnp.inf).at[0].set(0.0)

    def step(recent: Array, node: tuple[Array, ...]) -> tuple[Array, tuple[Array, Array]]:
        evidence, prior, is_origin = node
        reaching = logsumexp(recent + evidence, axis=1)
        changed = jnp.roll(reaching, 1).at[0].set(-jnp.inf) if problem.layout.layers else reaching
        leaving = jnp.where(is_origin, first, changed + prior)
        return jnp.concatenate([leaving[:, None], recent[:, :-1]], axis=1), (reaching, leaving)

    nothing = jnp.full((layers, band.shape[1]), -jnp.inf)
    return jax.lax.scan(step, nothing, (band, log_prior, jnp.arange(len(band)) == origin))[1]


def log_evidence(problem: Problem, nodes: Nodes) -> Array:
    """The log evidence of the series, summed over segmentations."""
    log_prior = nodes.log_weight + problem.rules.log_odds
    reaching, _ = sweep(problem, evidence_band(problem, nodes), log_prior, jnp.asarray(0))
    return _total(problem, reaching[nodes.last])


def pass_messages(problem: Problem, nodes: Nodes) -> Messages:
    """Run the recursion in both directions. Backward is forward on the mirrored series."""
    band = evidence_band(problem, nodes)
    count, width = band.shape
    ends = jnp.arange(count)[:, None] + 1 + jnp.arange(width)
    onward = band.at[ends, jnp.arange(width)].get(mode="fill", fill_value=-jnp.inf)
    log_prior = nodes.log_weight + problem.rules.log_odds
    reaching, leaving = jax.vmap(lambda *side: sweep(problem, *side))(
        jnp.stack([band, onward[::-1]]),
        jnp.stack([log_prior, log_prior[::-1]]),
        jnp.stack([0, count - 1 - nodes.last]),
    )
    return Messages(
        band, leaving[0].T, leaving[1, ::-1].T, _total(problem, reaching[0, nodes.last])
    )


def join(problem: Problem, before: Array, after: Array, between: int) -> Array:
    """Sum over the ways to pair a forward and a backward message with `between` changes between."""
    if not problem.layout.layers:
        return before[0] + after[0]
    remaining = problem.rules.blocks - 1 - between - jnp.arange(problem.layout.layers)
    partner = after.at[remaining].get(mode="fill", fill_value=-jnp.inf, wrap_negative_indices=False)
    return logsumexp(before + partner, axis=0)


def pair_probability(problem: Problem, messages: Messages) -> Array:
    """(nodes, band): the posterior probability of each regime in the band."""
    before = messages.forward[:, jnp.maximum(sources(problem), 0)]
    around = join(problem, before, messages.backward[..., None], between=0)
    return jnp.exp(around + messages.band - messages.log_evidence)


def _total(problem: Problem, reaching_end: Array) -> Array:
    return reaching_end[problem.rules.blocks - 1 if problem.layout.layers else 0]
