"""From messages to answers: how many regimes, which ones, and how sure their dates are."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.tables import Tables
from regimewatch.models.numerics.arithmetic import pick, unchecked_log
from regimewatch.models.numerics.windows import running_sum

MOST_REGIMES = 4096
MOST_CELLS = 2**24  # regimes times nodes, held at once while the best segmentation is sought
QUANTILES = (0.005, 0.05, 0.5, 0.95, 0.995)

_Path = tuple[Array, Array]  # the node reached, and the changes up to it


def _capacity(problem: Problem) -> int:
    return problem.layout.layers or min(problem.layout.nodes, MOST_REGIMES)


def count_regimes(problem: Problem, nodes: Nodes, tables: Tables, wanted: Array) -> Array:
    """The posterior over the number of regimes, from 1 up; all 0 unless it is `wanted`."""
    capacity = _capacity(problem)
    if problem.layout.layers:
        return jax.nn.one_hot(problem.rules.blocks - 1, capacity)
    # Given a boundary at a node, the one before it is drawn from that node's row of `pairs`.
    mass = jnp.where(tables.ending > 0, tables.ending, 1.0)

    def add(total: Array, shares: Array, pairs: Array) -> Array:
        return total + jnp.sum(shares * pairs, axis=0)

    def one_more(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        regimes, reached, count = state
        reached = tables.step_back(tables.pairs, reached / mass, add, 0.0)
        return regimes + 1, reached, count.at[regimes].set(reached[0])

    return jax.lax.while_loop(
        lambda state: wanted & (state[0] < capacity) & (state[1][1:].sum() > 1e-9),
        one_more,
        (jnp.asarray(0), jax.nn.one_hot(nodes.last, len(nodes.at)), jnp.zeros(capacity)),
    )[2]


def best_changes(problem: Problem, nodes: Nodes, tables: Tables, regimes: Array) -> Array:
    """The boundaries of the likeliest segmentation into `regimes`, padded with the length."""
    count, band, *_ = problem.layout
    rows = min(count // 8, MOST_CELLS // count)

    def improve(best: Array, later: Array, gains: Array) -> Array:
        return jnp.maximum(best, jnp.max(later + gains, axis=0))

    def extend(k: Array, best: Array) -> Array:
        longer = tables.step_back(tables.gains, pick(best, (k - 1) % rows), improve, -jnp.inf)
        return best.at[k % rows].set(longer)

    def stretch(number: Array, path: _Path) -> _Path:
        """Row k holds, for each node, the most evidence that k regimes from there on can have.

        Only the last rows are kept, so earlier ones are computed again for the next stretch.
        """
        left, nothing = regimes - number * rows, jnp.full((rows, count), -jnp.inf, jnp.float32)
        best = jax.lax.fori_loop(1, left, extend, nothing.at[0, nodes.last].set(0.0))

        def step(done: Array, path: _Path) -> _Path:
            node, changes = path
            ends = jnp.minimum(node + band - jnp.arange(band), count - 1)
            evidence = best[(left - 1 - done) % rows, ends] + tables.gains[ends, node % band]
            node = ends[jnp.argmax(evidence)]
            return node, changes.at[number * rows + done].set(nodes.at[node])

        walked: _Path = jax.lax.fori_loop(0, jnp.minimum(left - 1, rows), step, path)
        return walked

    start = jnp.zeros((), int), jnp.full(_capacity(problem), problem.rules.length)
    changes: Array = jax.lax.fori_loop(0, -((1 - regimes) // rows), stretch, start)[1]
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
    here, at = jnp.arange(len(owner)), edges[owner + 1]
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
    """The evidence of each array of starts and ends."""
    scores: Array = jax.lax.map(
        lambda own: problem.score(*problem.take(own).swapaxes(0, 1)), jnp.array(regimes)
    )
    return scores
