"""Where the nodes go: close together where a change is likely, far apart elsewhere.

The constants set the accuracy. With as many nodes as `demand` adds up to, every change
probability stays within 0.001 of the recursion on all boundaries.
"""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.boundaries import Scores
from regimewatch.models.engine.problem import Nodes, Rules
from regimewatch.models.numerics.arithmetic import unchecked_log
from regimewatch.models.numerics.windows import running_sum, window_sum

EVERYWHERE = 14  # nodes spread evenly, whatever the posterior says
SHORT_REGIME = 2e-3  # the probability from which both ends of a short regime are nodes
BESIDE = 8  # boundaries on each side of a likely change, where the least length splits cells


def demand(rules: Rules, scores: Scores) -> Array:
    """How much of a node each boundary needs, at most 1."""
    allowed = rules.allowed
    likely, short = (jnp.exp(jnp.minimum(score, 0.0)) for score in (scores.guide, scores.short))
    # A cell's error grows with its probability times its width, which square roots even out.
    share = 8 * (jnp.sqrt(likely + 1e-4) - 1e-2) + short / SHORT_REGIME
    share += 0.4 * jnp.sqrt(jnp.maximum(window_sum(likely, BESIDE, BESIDE) - 1e-3, 0.0))
    even = EVERYWHERE / jnp.maximum(allowed.sum(), 1)
    return jnp.where(allowed, jnp.minimum(share + even, 1.0), 0.0)


def cut_cells(rules: Rules, count: int, wanted: Array, most: Array) -> Array:
    """Cut the boundaries into `most` runs of equal demand, numbered from 1: one for each node."""
    allowed = rules.allowed
    for _ in range(3):  # no boundary can use more than one node, so hand on what it would get
        wanted = jnp.minimum(wanted * most / jnp.maximum(wanted.sum(), 1.0), 1.0)
    share = jnp.where(allowed.sum() <= most, allowed, wanted)
    return jnp.clip(jnp.ceil(running_sum(share) - 1e-9).astype(int), 1, count - 2)


def place_nodes(rules: Rules, count: int, cells: Array, guide: Array) -> Nodes:
    """Put a node at each cell's median of probability, weighted to stand for all of the cell."""
    guide = jnp.where(rules.allowed, jnp.maximum(guide, -1e30), -jnp.inf)
    peak = jax.ops.segment_max(guide, cells, count, indices_are_sorted=True)
    relative = jnp.where(rules.allowed, jnp.exp(guide - peak[cells]), 0.0)
    mass = jax.ops.segment_sum(relative, cells, count, indices_are_sorted=True)
    # Just short of half, so that a tie between two boundaries never lands on one between them.
    middle = running_sum(mass) - 0.501 * mass
    past = rules.allowed & (running_sum(relative) >= middle[cells])
    first = jnp.where(past, jnp.arange(len(guide)), rules.length)
    at = jax.ops.segment_min(first, cells, count, indices_are_sorted=True)
    at = jnp.minimum(at, rules.length).at[0].set(0)
    inner = (at > 0) & (at < rules.length)
    return Nodes(
        at, jnp.where(inner, unchecked_log(mass / relative[at]), -jnp.inf), inner.sum() + 1
    )
