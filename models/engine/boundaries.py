"""The probability of a change at every boundary, given the messages at the nodes."""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.recursion import Messages, join

TILE = 128  # boundaries scored at once; every padded size is a multiple of it
SHORT_LENGTHS = 8


def score_boundaries(problem: Problem, nodes: Nodes, messages: Messages) -> tuple[Array, Array]:
    """The log probability of a change at each boundary, and a guide to where nodes belong.

    The guide is that probability, raised at both ends of any likely regime that lies between two
    nodes, where the recursion cannot see it yet.
    """
    rules = problem.rules
    size = len(rules.allowed)
    tiles = jnp.arange(size).reshape(-1, TILE)
    sides = jax.lax.map(lambda tile: _either_side(problem, nodes, messages, tile), tiles)
    before, after = (
        jnp.where(rules.allowed[:, None], side.reshape(size, -1), -jnp.inf) for side in sides
    )
    log_probability = (
        join(problem, before, after, between=1) + rules.log_odds - messages.log_evidence
    )
    short = _short_regimes(problem, before, after) + 2 * rules.log_odds - messages.log_evidence
    return log_probability, jnp.maximum(log_probability, short)


def _either_side(
    problem: Problem, nodes: Nodes, messages: Messages, tile: Array
) -> tuple[Array, Array]:
    """(tile, layers) twice: what would reach each boundary from the left, and from the right."""
    count, band, _ = problem.layout
    width = min(count, 2 * band + TILE)
    near = jnp.arange(width)
    if width < count:
        near += jnp.clip(jnp.sum(nodes.at < tile[0]) - band, 0, count - width)
    at = nodes.at[near][:, None]

    # A node lies on one side of a boundary only, so one table of evidences serves both sums.
    left = at < tile
    at_node, at_tile = problem.take(at), problem.take(tile)
    evidence = problem.evidence(
        jax.tree.map(lambda node, own: jnp.where(left, node, own), at_node, at_tile),
        jax.tree.map(lambda node, own: jnp.where(left, own, node), at_node, at_tile),
    )
    permitted = problem.permits(jnp.minimum(at, tile), jnp.maximum(at, tile))
    left = left[..., None]
    message = jnp.where(left, messages.forward[near][:, None], messages.backward[near][:, None])
    terms = message + jnp.where(permitted, evidence, -jnp.inf)[..., None]
    return (
        jax.nn.logsumexp(jnp.where(left, terms, -jnp.inf), axis=0),
        jax.nn.logsumexp(jnp.where(left, -jnp.inf, terms), axis=0),
    )


def _short_regimes(problem: Problem, before: Array, after: Array) -> Array:
    """For each boundary, the best short regime that starts or ends there, of a few lengths."""
    size = len(before)
    shortest = problem.rules.min_length
    longest = jnp.maximum(4 * size / problem.layout.band, 2 * shortest)
    growth = jnp.linspace(0, 1, SHORT_LENGTHS)[:, None]
    lengths = jnp.round(shortest * (longest / shortest) ** growth).astype(int)
    starts = jnp.arange(size)
    ends = jnp.minimum(starts + lengths, size - 1)
    by_start = join(problem, before, after[ends], between=2) + problem.score(starts, ends)
    by_end = jnp.take_along_axis(by_start, jnp.maximum(starts - lengths, 0), axis=1)
    return jnp.maximum(by_start, by_end).max(axis=0)
