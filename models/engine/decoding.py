"""From messages to answers: how many regimes, which ones, and how sure their dates are."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.recursion import Messages, partners
from regimewatch.models.numerics.arithmetic import unchecked_log
from regimewatch.models.numerics.windows import running_sum

MOST_REGIMES = 4096
MOST_CELLS = 2**24  # regimes times nodes, held at once while the best segmentation is sought
QUANTILES = (0.005, 0.05, 0.5, 0.95, 0.995)

_Path = tuple[Array, Array]  # the node reached, and the changes after it


def _capacity(problem: Problem) -> int:
    return problem.layout.layers or min(problem.layout.nodes, MOST_REGIMES)


def count_regimes(problem: Problem, nodes: Nodes, pairs: Array, wanted: Array) -> Array:
    """The posterior over the number of regimes, from 1 up; all 0 unless it is `wanted`."""
    capacity = _capacity(problem)
    if problem.layout.layers:
        return jax.nn.one_hot(problem.rules.blocks - 1, capacity)
    # Given a boundary at a node, the one before it is drawn from that node's row of `pairs`.
    mass = pairs.sum(axis=1, keepdims=True)
    previous = pairs / jnp.where(mass > 0, mass, 1.0)

    def one_more(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        regimes, reached, count = state
        reached = jnp.vecdot(previous, partners(problem, reached))
        return regimes + 1, reached, count.at[regimes].set(reached[nodes.last])

    return jax.lax.while_loop(
        lambda state: wanted & (state[0] < capacity) & (state[2].sum() < 1 - 1e-9),
        one_more,
        (jnp.asarray(0), jax.nn.one_hot(0, len(nodes.at)), jnp.zeros(capacity)),
    )[2]


def best_changes(problem: Problem, nodes: Nodes, messages: Messages, regimes: Array) -> Array:
    """The boundaries of the likeliest segmentation into `regimes`, padded with the length."""
    capacity, (count, band, *_) = _capacity(problem), problem.layout
    # Measured against what reaches each node, evidences are small enough for single precision.
    usual = jnp.nan_to_num(messages.forward.reaching.max(axis=0), neginf=0.0)
    table = (messages.ending + partners(problem, usual) - usual[:, None]).astype(jnp.float32)

    rows = min(capacity, MOST_CELLS // count)

    def row(k: Array) -> Array:
        return k if rows == capacity else k % rows

    def extend(k: Array, best: Array) -> Array:
        return best.at[row(k)].set(jnp.max(partners(problem, best[row(k - 1)]) + table, axis=1))

    def fill(regimes: Array) -> Array:
        """Row k holds, for each node, the most evidence that k regimes ending there can have."""
        nothing = jnp.full((rows, count), -jnp.inf, jnp.float32)
        start = nothing.at[0].set(jnp.where(nodes.at == 0, 0.0, nothing[0]))
        best: Array = jax.lax.fori_loop(1, regimes, extend, start)
        return best

    def walk_back(best: Array, regimes: Array, steps: Array, end: _Path) -> _Path:
        def step_back(done: Array, path: _Path) -> _Path:
            node, changes = path
            k, sources = regimes - 1 - done, jnp.maximum(node - 1 - jnp.arange(band), 0)
            node = sources[jnp.argmax(best[row(k), sources] + table[node, sources % band])]
            return node, changes.at[k - 1].set(nodes.at[node])

        path: _Path = jax.lax.fori_loop(0, steps, step_back, end)
        return path

    if rows == capacity:
        best, end = fill(regimes), (nodes.last, jnp.full(capacity, problem.rules.length))
        return walk_back(best, regimes, regimes - 1, end)[1]

    def stretch(number: Array, path: _Path) -> _Path:
        """Only the last rows are kept, so earlier ones are computed again."""
        left = regimes - number * rows
        return walk_back(fill(left), left, jnp.minimum(left - 1, rows), path)

    end = nodes.last, jnp.full(capacity, problem.rules.length)
    changes: Array = jax.lax.fori_loop(0, -((1 - regimes) // rows), stretch, end)[1]
    return changes


def date_quantiles(problem: Problem, changes: Array) -> Array:
    """(QUANTILES, changes): where each change may lie, with the changes beside it held fixed."""
    rules = problem.rules
    boundary = jnp.arange(len(rules.allowed))
    edges = jnp.concatenate([jnp.zeros(1, int), changes, rules.length[None]])
    passed = running_sum(jnp.zeros_like(boundary).at[changes].add(1))
    # Each boundary is a candidate for the change on its left and the one on its right. One of
    # those has an even number and one an odd number, so two rows hold every candidate once.
    parity = jnp.arange(2)[:, None]
    owner = passed - (passed - parity) % 2
    exists = (owner >= 0) & (owner < jnp.sum(changes < rules.length))
    owner = jnp.clip(owner, 0, len(changes) - 1)
    gain = jax.lax.map(partial(_gain, problem, edges), owner)
    gain = jnp.where(exists & rules.allowed, gain, -jnp.inf)
    peak = jax.ops.segment_max(gain.ravel(), owner.ravel(), len(changes))[owner]
    weight = jnp.where(jnp.isfinite(gain), jnp.exp(gain - peak), 0.0)
    mass = running_sum(weight.ravel()).reshape(2, -1)

    row = jnp.arange(len(changes)) % 2
    low, high = mass[row, edges[:-2]], mass[row, edges[2:] - 1]
    wanted = low + jnp.array(QUANTILES)[:, None] * (high - low)
    return jnp.searchsorted(mass.ravel(), wanted) - row * len(boundary)


def _gain(problem: Problem, edges: Array, owner: Array) -> Array:
    """The log evidence of the two regimes beside each boundary's `owner`, were it moved there."""
    here, at = problem.boundaries.at, edges[owner + 1]
    regimes = [(edges[owner], here), (here, edges[owner + 2])]
    if not problem.layout.layers:
        regimes.append((jnp.minimum(at, here), jnp.maximum(at, here)))
    scores = _scores(problem, regimes)
    to_here, from_here = scores[0], scores[1]
    if problem.layout.layers:
        return to_here + from_here
    # A boundary that gains as much with the change in place is another change, not its date.
    around = [(edges[:-2], edges[2:]), (edges[:-2], edges[1:-1]), (edges[1:-1], edges[2:])]
    whole, before, after = _scores(problem, around)[:, owner]
    apart = scores[2] + whole - jnp.where(here < at, from_here + before, to_here + after)
    return to_here + from_here + unchecked_log(1 - jnp.exp(jnp.fmin(apart, -1e-15)))


def _scores(problem: Problem, regimes: list[tuple[Array, Array]]) -> Array:
    """The evidence of each array of starts and ends. Gathered first, it vectorizes."""
    ends = [problem.take(jnp.stack(side)) for side in zip(*regimes, strict=True)]
    scores: Array = jax.lax.map(lambda own: problem.score(*own), ends)
    return scores
