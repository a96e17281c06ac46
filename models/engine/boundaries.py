"""The probability of a change at every boundary, given the messages at the nodes."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.recursion import Messages, join

TILE = 128  # boundaries scored at once; every padded size is a multiple of it
SHORT_LENGTHS = 12


class Scores(NamedTuple):
    """Log probabilities, for each boundary."""

    change: Array  # of a change there
    short: Array  # of the likeliest short regime that starts or ends there

    @property
    def guide(self) -> Array:
        """Where nodes belong. A regime between two nodes shows only in `short`."""
        return jnp.maximum(self.change, self.short)


def score_boundaries(problem: Problem, nodes: Nodes, messages: Messages) -> Scores:
    """Let each boundary in turn be a change, with all other changes on nodes."""
    rules = problem.rules
    size = len(rules.allowed)
    tiles = jnp.arange(size).reshape(-1, TILE)
    sides = jax.lax.map(lambda tile: _either_side(problem, nodes, messages, tile), tiles)
    before, after = (
        jnp.where(rules.allowed, side.swapaxes(0, 1).reshape(-1, size), -jnp.inf) for side in sides
    )
    one = join(problem, before, after, between=1) + rules.log_odds - messages.log_evidence
    two = _short_regimes(problem, before, after) + 2 * rules.log_odds - messages.log_evidence
    return Scores(one, two)


def _either_side(
    problem: Problem, nodes: Nodes, messages: Messages, tile: Array
) -> tuple[Array, Array]:
    """(layers, tile) twice: what would reach each boundary from the left, and from the right."""
    count, band, _ = problem.layout
    width = min(count, band + TILE)  # a regime that spans over half the band is reported
    near = jnp.arange(width)
    if width < count:
        near += jnp.clip(jnp.sum(nodes.at < tile[0]) - band // 2, 0, count - width)
    at, tile = nodes.at[near], tile[:, None]

    # A node lies on one side of a boundary only, so one table of evidences serves both sums.
    left = at < tile
    at_node, at_tile = problem.take(at), problem.take(tile)
    evidence = problem.evidence(
        jax.tree.map(lambda node, own: jnp.where(left, node, own), at_node, at_tile),
        jax.tree.map(lambda node, own: jnp.where(left, own, node), at_node, at_tile),
    )
    permitted = problem.permits(jnp.minimum(at, tile), jnp.maximum(at, tile))
    message = jnp.where(left, messages.forward[:, None, near], messages.backward[:, None, near])
    terms = message + jnp.where(permitted, evidence, -jnp.inf)
    return (
        jax.nn.logsumexp(jnp.where(left, terms, -jnp.inf), axis=-1),
        jax.nn.logsumexp(jnp.where(left, -jnp.inf, terms), axis=-1),
    )


def _short_regimes(problem: Problem, before: Array, after: Array) -> Array:
    """For each boundary, the best short regime that starts or ends there, of a few lengths."""
    size = before.shape[1]
    shortest = problem.rules.min_length
    longest = jnp.maximum(4 * size / problem.layout.band, 2 * shortest)
    lengths = shortest * (longest / shortest) ** jnp.linspace(0, 1, SHORT_LENGTHS)
    starts = jnp.arange(size)

    def try_length(best: Array, length: Array) -> tuple[Array, None]:
        rows, onward = jax.tree.map(lambda row: jnp.roll(row, -length, -1), (problem.rows, after))
        score = problem.evidence(problem.rows, rows) + join(problem, before, onward, between=2)
        score = jnp.where(problem.permits(starts, starts + length), score, -jnp.inf)
        return jnp.maximum(best, jnp.maximum(score, jnp.roll(score, length))), None

    return jax.lax.scan(try_length, jnp.full(size, -jnp.inf), jnp.round(lengths).astype(int))[0]
