"""The probability of a change at every boundary, given the messages at the nodes."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.recursion import Messages, Sweep, log_probability
from regimewatch.models.numerics.arithmetic import LogSum, count_below, pick
from regimewatch.models.runtime.compiler import computed

TILE = 128  # boundaries scored at once; every padded size is a multiple of it
CHUNK = 8  # nodes that a tile meets at once; every band is a multiple of it
SHORT_LENGTHS = 12


class Scores(NamedTuple):
    """Log probabilities, for each boundary."""

    change: Array  # of a change there
    short: Array  # of the likeliest short regime that starts or ends there

    @property
    def guide(self) -> Array:
        """Where nodes belong. A regime between two nodes shows only in `short`."""
        return jnp.maximum(self.change, self.short)


def score_boundaries(problem: Problem, nodes: Nodes, messages: Messages, spread: Array) -> Scores:
    """Let each boundary in turn be a change, with all other changes on nodes.

    Regimes that could hide between two nodes are sought as if `spread` of them lay evenly.
    """
    rules = problem.rules
    left, right = _neighbours(problem, nodes, messages.latest)
    before = _reach(problem, nodes, messages.forward, left, onward=True)
    after = _reach(problem, nodes, messages.backward, right, onward=False)
    before, after = (jnp.where(rules.allowed, side, -jnp.inf) for side in (before, after))
    one = log_probability(problem, messages, before, after, between=1) + rules.log_odds
    short = _short_regimes(problem, messages, before, after, spread)
    return Scores(one, short + 2 * rules.log_odds)


def _neighbours(problem: Problem, nodes: Nodes, latest: Array) -> tuple[Array, Array]:
    """(2, tiles) twice: the run of nodes that may hold the previous change, and the next one."""
    # One more node on each side, since it may be standing in for a change within the tile.
    tiles = jnp.arange(0, len(problem.rules.allowed), TILE)
    first, beyond = count_below(nodes.at, jnp.stack([tiles, tiles + TILE]))
    low, high = count_below(latest, first - 1), latest.at[beyond].get(mode="clip") + 1
    runs = jnp.minimum(jnp.array([[low, beyond], [first, high]]), nodes.last + 1)
    left, right = runs * (tiles < problem.rules.length)
    return left, right


def _reach(problem: Problem, nodes: Nodes, sweep: Sweep, runs: Array, onward: bool) -> Array:
    """(layers, size): what would reach each boundary in this sweep, from its tile's run."""
    layers = len(sweep.leaving)
    senders, leaving = problem.take(nodes.at)[..., None, None], sweep.leaving.T[..., None]
    if problem.layout.wide:
        return jax.nn.logsumexp(leaving + problem.score(senders, problem.boundaries, onward), 0)

    senders = senders.reshape(len(senders), -1, CHUNK, 1, 1)
    leaving = leaving.reshape(-1, CHUNK, layers, 1)
    tiles = problem.boundaries.reshape(len(senders), -1, TILE)
    first, beyond = runs[0] // CHUNK, -(-runs[1] // CHUNK)

    def reach(tile: Array) -> Array:
        receivers = pick(tiles, tile, 1)

        def meet(chunk: Array, met: LogSum) -> LogSum:
            evidence = problem.score(pick(senders, chunk, 1), receivers, onward)
            return met.plus(pick(leaving, chunk) + evidence)

        bounds = pick(first, tile), pick(beyond, tile)
        total: LogSum = jax.lax.fori_loop(*bounds, meet, LogSum.empty((layers, TILE)))
        return total.log

    reached: Array = jax.lax.map(reach, jnp.arange(len(first)))
    return reached.swapaxes(0, 1).reshape(layers, -1)


def _short_regimes(
    problem: Problem, messages: Messages, before: Array, after: Array, spread: Array
) -> Array:
    """For each boundary, the best short regime that starts or ends there, of a few lengths."""
    size, starts = before.shape[1], problem.boundaries
    shortest = problem.rules.min_length
    longest = jnp.maximum(
        5 * problem.rules.length / jnp.minimum(spread, problem.layout.band), 2 * shortest
    )
    lengths = shortest * (longest / shortest) ** jnp.linspace(0, 1, SHORT_LENGTHS)
    lengths = jnp.minimum(jnp.round(lengths).astype(int), size)
    twice = jax.tree.map(lambda row: jnp.concatenate([row, row], -1), (starts, after))

    def from_offset(row: Array, offset: Array) -> Array:
        return jax.lax.dynamic_slice_in_dim(row, offset, size, -1, allow_negative_indices=False)

    def try_length(number: Array, best: Array) -> Array:
        length = pick(lengths, number)
        ends, onward = computed([from_offset(row, length) for row in twice])
        score = log_probability(problem, messages, before, onward, between=2)
        by_start = computed(score + problem.score(starts, ends))
        by_end = from_offset(jnp.concatenate([by_start, by_start]), size - length)
        return jnp.maximum(best, jnp.maximum(by_start, by_end))

    best: Array = jax.lax.fori_loop(0, SHORT_LENGTHS, try_length, jnp.full(size, -jnp.inf))
    return best
