"""The recursion over nodes, which runs onward from the start or back from the end.

Messages begin with an axis of layers. With a fixed number of blocks, layer `k` holds the
segmentations with `k` changes so far. With a free number there is one layer for all.

A table of regimes has a row for each node, and a column for each of the `band` nodes on one side
of it. Node `i` is always in column `i % band`, so that a table is laid out by broadcasting.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import logsumexp

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.numerics.arithmetic import log_add

GROUP = 16  # rows that share their columns, so that a regime may span a little less than the band


class Sweep(NamedTuple):
    """Log sums over all segmentations that lie behind each node, in one direction."""

    table: Array  # (nodes, band) the log evidence of the regimes ahead of each node
    reaching: Array  # (layers, nodes)
    leaving: Array  # (layers, nodes) with the node's own prior


class Messages(NamedTuple):
    """Both sweeps."""

    forward: Sweep
    backward: Sweep

    @property
    def ending(self) -> Array:
        """The table of the regimes that end at each node."""
        return self.backward.table


def partners(problem: Problem, values: Array, onward: bool = False) -> Array:
    """Lay out one value for each node as a table of the nodes before each, or after it.

    Some of them lie on the wrong side, and so make no regime.
    """
    count, band = problem.layout.nodes, problem.layout.band
    if band == count:
        return values[..., None, :]
    first = jnp.arange(0, count, GROUP)[:, None] + (0 if onward else GROUP - band)
    numbers = (first + (jnp.arange(band) - first) % band) % count
    return jnp.repeat(values[..., numbers], GROUP, axis=-2)


def sweep(problem: Problem, nodes: Nodes, onward: bool) -> Sweep:
    """Pass each node in turn, and add the regimes ahead of it to what will reach their far ends."""
    count, band, layers, *_ = problem.layout
    points = problem.take(nodes.at)
    ahead = points.map(lambda values: partners(problem, values, onward))
    table = problem.score(points.map(lambda values: values[:, None]), ahead, onward)
    nothing = jnp.full((max(layers, 1), band), -jnp.inf)
    origin, first = 0 if onward else nodes.last, nothing[:, 0].at[0].set(0.0)

    def step(pending: Array, node: tuple[Array, ...]) -> tuple[Array, Array]:
        number, evidence, prior = node
        column = jax.lax.rem(number, band)
        reaching = jax.lax.dynamic_index_in_dim(
            pending, column, 1, keepdims=False, allow_negative_indices=False
        )
        changed = jnp.roll(reaching, 1).at[0].set(-jnp.inf) if layers else reaching
        leaving = jnp.where(number == origin, first, changed + prior)
        if band < count:
            pending = jnp.where(jnp.arange(band) == column, -jnp.inf, pending)
        return log_add(pending, leaving[:, None] + evidence), jnp.stack([reaching, leaving])

    each = jnp.arange(count), table, nodes.log_weight + problem.rules.log_odds
    messages = jax.lax.scan(step, nothing, each, reverse=not onward)[1]
    return Sweep(table, *messages.transpose(1, 2, 0))


def log_evidence(problem: Problem, backward: Sweep) -> Array:
    """The log evidence of the series, summed over segmentations."""
    return backward.reaching[problem.rules.blocks - 1 if problem.layout.layers else 0, 0]


def log_probability(
    problem: Problem, messages: Messages, before: Array, after: Array, between: int
) -> Array:
    """Pair a forward and a backward message in every way that leaves `between` changes between."""
    total = log_evidence(problem, messages.backward)
    if not problem.layout.layers:
        return before[0] + after[0] - total
    remaining = problem.rules.blocks - 1 - between - jnp.arange(problem.layout.layers)
    partner = after.at[remaining].get(mode="fill", fill_value=-jnp.inf, wrap_negative_indices=False)
    return logsumexp(before + partner, axis=0) - total


def pair_probability(problem: Problem, messages: Messages) -> Array:
    """The table of the posterior probability of the regimes that end at each node."""
    before, after = partners(problem, messages.forward.leaving), messages.backward.leaving
    around = log_probability(problem, messages, before, after[..., None], between=0)
    return jnp.exp(around + messages.ending)
