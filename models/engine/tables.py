"""Tables of the plausible regimes, with a row for the node that ends each.

The node `i` that starts it is in column `i % band`. Tables are written and read in squares, of
one group of ends by one group of starts, and only where a square holds a plausible regime.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar, cast

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.engine.recursion import (
    GROUP,
    Messages,
    groups_used,
    log_probability,
)
from regimewatch.models.numerics.arithmetic import count_below, pick, share_of
from regimewatch.models.runtime.compiler import computed

EXACT_NODES = 128  # up to which probabilities are kept in double precision

T = TypeVar("T")


class Squares(NamedTuple):
    """Those that are in use."""

    groups: Array | int  # of ends
    earliest: Array  # for each of those, the first group of starts

    def fold(self, visit: Callable[[Array, Array, T], T], state: T) -> T:
        """Pass `state` through `visit(ends, starts, state)` for each."""

        def row(ends: Array, state: T) -> T:
            first = pick(self.earliest, ends)
            return cast(T, jax.lax.fori_loop(first, ends + 1, partial(visit, ends), state))

        return cast(T, jax.lax.fori_loop(0, self.groups, row, state))


class Tables(NamedTuple):
    """What decoding reads."""

    squares: Squares
    pairs: Array  # each regime's posterior probability
    ending: Array  # the sum of each row of those, with their rounding
    # Each one's log evidence, against what reaches its two nodes: small enough for a float32.
    gains: Array
    overlong: Array  # the expected number of regimes that span over half of the band

    def step_back(
        self,
        table: Array,
        ends: Array,
        combine: Callable[[Array, Array, Array], Array],
        none: float,
    ) -> Array:
        """A value for each start, from those of the `ends`, by `combine(so far, ends, square)`."""
        ends = ends.reshape(-1, GROUP, 1)

        def visit(row: Array, column: Array, starts: Array) -> Array:
            corner, shape = _corner(table, row, column), (GROUP, GROUP)
            square = jax.lax.dynamic_slice(table, corner, shape, allow_negative_indices=False)
            own = combine(pick(starts, column), pick(ends, row), square)
            return _put(starts, own[None], (column, 0 * column))

        return self.squares.fold(visit, jnp.full_like(ends[..., 0], none)).ravel()


def tabulate(problem: Problem, nodes: Nodes, messages: Messages) -> Tables:
    """The tables of the final pass."""
    count, band, _, wide, _ = problem.layout
    groups = jnp.arange(count // GROUP)
    earliest = jnp.maximum(groups + 1 - band // GROUP, 0)
    if not wide:
        earliest = jnp.maximum(earliest, count_below(messages.latest, GROUP * groups) // GROUP)
    squares = Squares(groups_used(problem, nodes), earliest)
    usual = jnp.nan_to_num(messages.forward.reaching.max(axis=0), neginf=0.0)
    each = problem.take(nodes.at), usual
    starts, ends = jax.tree.map(
        lambda row: row.reshape(*row.shape[:-1], -1, GROUP),
        ((*each, messages.forward.leaving), (*each, messages.backward.leaving)),
    )

    def visit(row: Array, column: Array, filled: tuple[Array, ...]) -> tuple[Array, ...]:
        pairs, ending, gains, overlong = filled
        start, old, before = (pick(own, column, own.ndim - 2)[..., None, :] for own in starts)
        end, new, after = (pick(own, row, own.ndim - 2)[..., None] for own in ends)
        evidence, corner = computed(problem.score(start, end)), _corner(pairs, row, column)
        around = log_probability(problem, messages, before, after, between=0)
        chance = computed(share_of(around + evidence))
        ending = _put(ending, (pick(ending, row) + chance.sum(axis=1))[None], (row, 0 * row))
        if band < count:
            spans = GROUP * (row - column) + jnp.arange(GROUP)[:, None] - jnp.arange(GROUP)
            overlong += jnp.sum(chance, where=spans > band // 2)
        return (
            _put(pairs, chance, corner),
            ending,
            _put(gains, evidence + old - new, corner),
            overlong,
        )

    pairs = jnp.zeros((count, band), float if count <= EXACT_NODES else jnp.float32)
    gains, ending = jnp.full(pairs.shape, -jnp.inf, jnp.float32), jnp.zeros((len(groups), GROUP))
    empty: tuple[Array, ...] = pairs, ending, gains, jnp.zeros(())
    pairs, ending, gains, overlong = squares.fold(visit, empty)
    return Tables(squares, pairs, ending.ravel(), gains, overlong)


def _corner(table: Array, row: Array, column: Array) -> tuple[Array, Array]:
    return GROUP * row, jax.lax.rem(GROUP * column, table.shape[1])


def _put(whole: Array, part: Array, corner: tuple[Array, Array]) -> Array:
    part = part.astype(whole.dtype)
    return jax.lax.dynamic_update_slice(whole, part, corner, allow_negative_indices=False)
