"""The probability of a change at every boundary, given the messages at the nodes."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Points, Problem
from regimewatch.models.engine.recursion import Messages, Sweep, log_probability, partners
from regimewatch.models.numerics.arithmetic import unchecked_log

TILE = 128  # boundaries scored at once; every padded size is a multiple of it
CHUNK = 8  # nodes that a tile meets at once; every band is a multiple of it
NEGLIGIBLE = 1e-9  # the probability of a regime whose far end a tile need not meet
SHORT_LENGTHS = 12


class Scores(NamedTuple):
    """Log probabilities, for each boundary."""

    change: Array  # of a change there
    short: Array  # of the likeliest short regime that starts or ends there

    @property
    def guide(self) -> Array:
        """Where nodes belong. A regime between two nodes shows only in `short`."""
        return jnp.maximum(self.change, self.short)


class _Sum(NamedTuple):
    """`exp(peak) * total`, and logs to be added. Carried over a step, they are computed once."""

    peak: Array
    total: Array
    terms: Array

    def folded(self) -> "_Sum":
        peak = jnp.maximum(self.peak, self.terms.max(axis=0))
        total = self.total * jnp.exp(self.peak - peak) + jnp.exp(self.terms - peak).sum(axis=0)
        return _Sum(peak, total, self.terms)


def score_boundaries(problem: Problem, nodes: Nodes, messages: Messages, pairs: Array) -> Scores:
    """Let each boundary in turn be a change, with all other changes on nodes."""
    rules = problem.rules
    left, right = _neighbours(problem, nodes, pairs)
    before = _reach(problem, nodes, messages.forward, left, onward=True)
    after = _reach(problem, nodes, messages.backward, right, onward=False)
    before, after = (jnp.where(rules.allowed, side, -jnp.inf) for side in (before, after))
    one = log_probability(problem, messages, before, after, between=1) + rules.log_odds
    return Scores(one, _short_regimes(problem, messages, before, after) + 2 * rules.log_odds)


def _neighbours(problem: Problem, nodes: Nodes, pairs: Array) -> tuple[Array, Array]:
    """(2, tiles) twice: the run of nodes that may hold the previous change, and the next one.

    Nothing beyond a sure change can, unless the number of blocks is fixed: then any may give way.
    """
    numbers = jnp.arange(len(nodes.at), dtype=float)
    plausible = (pairs > NEGLIGIBLE) | (problem.layout.layers > 0)
    starts = jnp.where(plausible, partners(problem, numbers), numbers[:, None]).min(axis=1)
    earliest = jax.lax.cummin(starts, reverse=True).astype(int)  # of any regime that gets this far
    # One more node on each side, since it may be standing in for a change within the tile.
    tiles = jnp.arange(0, len(problem.rules.allowed), TILE)
    first, beyond = jnp.searchsorted(nodes.at, jnp.stack([tiles, tiles + TILE]))
    low, high = earliest[jnp.maximum(first - 1, 0)], jnp.searchsorted(earliest, beyond + 1)
    runs = jnp.minimum(jnp.array([[low, beyond], [first, high]]), nodes.last + 1)
    left, right = runs * (tiles < problem.rules.length)
    return left, right


def _reach(problem: Problem, nodes: Nodes, sweep: Sweep, runs: Array, onward: bool) -> Array:
    """(layers, size): what would reach each boundary in this sweep, from its tile's run."""
    layers = len(sweep.leaving)
    senders = problem.take(nodes.at[:, None, None]), sweep.leaving.T[..., None]

    def terms(points: Points, leaving: Array, receivers: Points) -> Array:
        return leaving + problem.score(points, receivers, onward)

    if problem.layout.wide:
        return jax.nn.logsumexp(terms(*senders, problem.boundaries), axis=0)

    chunks = jax.tree.map(lambda row: row.reshape(-1, CHUNK, *row.shape[1:]), senders)
    tiles = problem.boundaries.map(lambda row: row.reshape(-1, TILE))
    first, beyond = runs[0] // CHUNK, -(-runs[1] // CHUNK)

    def reach(tile: Array) -> Array:
        def meet(chunk: Array, last: _Sum) -> _Sum:
            # Sliced here, the tile's rows are fused. Sliced outside, each is a task for a thread.
            receivers = tiles.map(lambda row: row[tile])
            points, leaving = jax.tree.map(lambda row: row[chunk], chunks)
            return last.folded()._replace(terms=terms(points, leaving, receivers))

        none = jnp.full((CHUNK, layers, TILE), -jnp.inf)
        nothing = _Sum(jnp.full((layers, TILE), -1e300), jnp.zeros((layers, TILE)), none)
        peak, total, _ = jax.lax.fori_loop(first[tile], beyond[tile], meet, nothing).folded()
        return jnp.where(total > 0, peak + unchecked_log(total), -jnp.inf)

    reached: Array = jax.lax.map(reach, jnp.arange(len(first)))
    return reached.swapaxes(0, 1).reshape(layers, -1)


def _short_regimes(problem: Problem, messages: Messages, before: Array, after: Array) -> Array:
    """For each boundary, the best short regime that starts or ends there, of a few lengths."""
    size, starts = before.shape[1], problem.boundaries
    shortest = problem.rules.min_length
    longest = jnp.maximum(4 * size / problem.layout.band, 2 * shortest)
    lengths = shortest * (longest / shortest) ** jnp.linspace(0, 1, SHORT_LENGTHS)
    lengths = jnp.round(lengths).astype(int)
    twice = jax.tree.map(lambda row: jnp.concatenate([row, row], -1), (starts, after))

    def try_length(length: Array) -> Array:
        ends, onward = jax.tree.map(
            lambda row: jax.lax.dynamic_slice_in_dim(row, length, size, -1), twice
        )
        score = log_probability(problem, messages, before, onward, between=2)
        return score + problem.score(starts, ends)

    by_start = jax.lax.map(try_length, lengths)
    return jnp.maximum(by_start, jax.vmap(jnp.roll)(by_start, lengths)).max(axis=0)
