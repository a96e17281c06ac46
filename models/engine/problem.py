"""What the engine is asked, and what it answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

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


class Points(NamedTuple):
    """Boundaries, in an array of any shape, with their rows."""

    at: Array
    rows: Rows

    def map(self, function: Callable[[Array], Array]) -> "Points":
        """The same arrangement of each array."""
        arranged: Points = jax.tree.map(function, self)
        return arranged


class Problem(NamedTuple):
    """One series under one model."""

    evidence: Evidence
    rows: Rows
    rules: Rules
    layout: Layout

    @property
    def boundaries(self) -> Points:
        """All of them, the padding included."""
        return Points(jnp.arange(len(self.rules.allowed)), self.rows)

    def take(self, at: Array) -> Points:
        """The boundaries `at`, which may have any shape."""
        return Points(at, jax.tree.map(lambda row: row.at[at].get(mode="clip"), self.rows))

    def score(self, one: Points, other: Points, onward: bool = True) -> Array:
        """The log evidence of the regimes from `one` on, or back, to `other`.

        It is minus infinity where they are too short, which the whole series never is.
        """
        start, end = (one, other) if onward else (other, one)
        rules = self.rules
        last = jnp.where(end.at > rules.length, -1, jnp.maximum(rules.length - rules.min_last, 0))
        latest = jnp.where(end.at < rules.length, end.at - rules.min_length, last)
        return jnp.where(start.at <= latest, self.evidence(start.rows, end.rows), -jnp.inf)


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
