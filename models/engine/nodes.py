"""Where the nodes go: close together where a change is likely, far apart elsewhere."""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.windows import window_sum

EVERYWHERE = 16  # nodes spread evenly whatever the posterior says
PER_CHANGE = 10  # nodes for a sure change. One of probability p gets p ** (1 / 3) as many,
NEGLIGIBLE = 3e-3  # and below this probability, fewer in proportion.
NEIGHBOURHOOD = 24  # boundaries on each side that count as one change


def demand(problem: Problem, guide: Array) -> Array:
    """How much of a node each boundary needs, at most 1."""
    allowed = problem.rules.allowed
    probability = jnp.exp(jnp.minimum(guide, 0.0))
    nearby = window_sum(probability, NEIGHBOURHOOD, NEIGHBOURHOOD)
    share = PER_CHANGE * probability / (nearby + NEGLIGIBLE) ** (2 / 3)
    even = EVERYWHERE / jnp.maximum(allowed.sum(), 1)
    return jnp.where(allowed, jnp.minimum(share + even, 1.0), 0.0)


def cut_cells(problem: Problem, wanted: Array) -> Array:
    """Cut the boundaries into runs of equal demand, numbered from 1: one run for each node."""
    allowed, layout = problem.rules.allowed, problem.layout
    room = layout.nodes - 2
    # Spare nodes cost nothing, unless they would make a regime span more than the band.
    most = room if layout.band == layout.nodes else jnp.minimum(room, 1.5 * wanted.sum())
    scaled = jnp.minimum(wanted * most / jnp.maximum(wanted.sum(), 1.0), 1.0)
    share = jnp.where(allowed.sum() <= room, allowed, scaled)
    return jnp.clip(jnp.ceil(jnp.cumsum(share) - 1e-9).astype(int), 1, room)


def place_nodes(problem: Problem, cells: Array, guide: Array) -> Nodes:
    """Put a node on the likeliest boundary of each cell, weighted to stand for all of the cell."""
    rules, count = problem.rules, problem.layout.nodes
    guide = jnp.where(rules.allowed, jnp.maximum(guide, -1e30), -jnp.inf)
    peak = jax.ops.segment_max(guide, cells, count, indices_are_sorted=True)
    relative = jnp.where(rules.allowed, jnp.exp(guide - peak[cells]), 0.0)
    weight = jax.ops.segment_sum(relative, cells, count, indices_are_sorted=True)
    best = jnp.where(relative == 1, jnp.arange(len(guide)), rules.length)
    at = jax.ops.segment_min(best, cells, count, indices_are_sorted=True)
    at = jnp.minimum(at, rules.length).at[0].set(0)
    last = jnp.sum(at < rules.length)
    return Nodes(at, jnp.log(weight), last)
