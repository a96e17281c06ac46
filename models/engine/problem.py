"""What the engine is asked, and what it answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.runtime.compiler import computed

# A model's sufficient statistics: a tuple of arrays with one entry for each boundary.
Rows = Any
# The log evidence of the regimes between two sets of rows, which broadcast against each other.
Evidence = Callable[[Rows, Rows], Array]


class Layout(NamedTuple):
    """The array sizes that a compiled program is specific to."""

    nodes: int  # a multiple of the band
    band: int  # the most nodes that one regime may span
    layers: int  # the most blocks that may be asked for; 0 leaves the number of regimes free
    wide: bool = False  # work in a few large steps, as suits a GPU, and not in many small ones
    makes_do: int = 0  # nodes for each change that are enough, however vague the dates; 0: none are


class Rules(NamedTuple):
    """The prior over one series' segmentations."""

    length: Array  # observations; the arrays are padded beyond
    allowed: Array  # (size,) where a regime may start
    min_length: Array
    min_last: Array  # the last regime may be shorter, since it has not ended
    log_odds: Array  # of a change at any one boundary
    blocks: Array  # the fixed number of regimes, if the layout has layers
    exhaustive: Array  # every boundary is to be a node


class Problem(NamedTuple):
    """One series under one model.

    *Points* are boundaries, in an array of any shape, behind an axis of their position and their
    rows. As one array they are sliced by one kernel, and not by one for each row.
    """

    evidence: Callable[[Array, Array], Array]  # of the regimes between points
    boundaries: Array  # the points of all, the padding included
    rules: Rules
    layout: Layout

    @classmethod
    def of(
        cls, evidence: Evidence, rows: Rows, favour: Array | None, rules: Rules, layout: Layout
    ) -> "Problem":
        """`favour` is added to the evidence of the regimes that start at each boundary."""
        leaves, structure = jax.tree.flatten(rows)

        def rows_of(points: Array) -> Rows:
            own = (row.astype(leaf.dtype) for row, leaf in zip(points[1:], leaves, strict=False))
            return jax.tree.unflatten(structure, own)

        def between(start: Array, end: Array) -> Array:
            return evidence(rows_of(start), rows_of(end)) + (0 if favour is None else start[-1])

        fields = [jnp.arange(len(rules.allowed)), *leaves, *([] if favour is None else [favour])]
        return cls(between, jnp.stack(fields, dtype=float), rules, layout)

    def take(self, at: Array) -> Array:
        """The points of the boundaries `at`, which may have any shape."""
        return computed(jnp.take(self.boundaries, at, axis=1, mode="clip"))

    def score(self, one: Array, other: Array, onward: bool = True) -> Array:
        """The log evidence of the regimes from the points `one` on, or back, to `other`.

        It is minus infinity where they are too short, which the whole series never is.
        """
        start, end = (one, other) if onward else (other, one)
        length, shortest, last = self.rules.length, self.rules.min_length, self.rules.min_last
        latest = jnp.where(end[0] > length, -1, jnp.maximum(length - last, 0))
        latest = jnp.where(end[0] < length, end[0] - shortest, latest)
        return jnp.where(start[0] <= latest, self.evidence(start, end), -jnp.inf)


class Nodes(NamedTuple):
    """The boundaries that the recursion runs on."""

    at: Array  # (nodes,) rising from 0; the series' length from `last` on
    log_weight: Array  # (nodes,) log of how many boundaries like itself each stands for
    last: Array  # the index of the node that ends the series


class Posterior(NamedTuple):
    """The engine's answer. Lists of changes are padded beyond `regimes - 1` entries."""

    probability: Array  # (size,) that a regime starts at each boundary
    by_count: Array  # the probability of 1, 2, ... regimes
    regimes: Array  # in the best segmentation
    changes: Array  # that segmentation's boundaries
    quantiles: Array  # (len(QUANTILES), changes) of each one's date, given its neighbours
    nodes: Array  # (nodes,)
    pairs: Array  # (nodes, band) the chance of a regime from node `i` to `j`, at `[j, i % band]`
    candidate: Array  # the one with the most evidence
    log_evidence: Array
    # Unless both of these suit the layout, nothing is decoded: ask again with a larger one.
    nodes_needed: Array
    band_full: Array  # a regime may be longer than the band allows
