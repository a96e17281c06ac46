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

    nodes: int
    band: int  # the most nodes that one regime may span
    layers: int  # the most blocks that may be asked for; 0 leaves the number of regimes free


class Rules(NamedTuple):
    """The prior over one series' segmentations."""

    length: Array  # observations; the arrays are padded beyond
    allowed: Array  # (size,) where a regime may start
    min_length: Array
    min_last: Array  # the last regime may be shorter, since it has not ended
    log_odds: Array  # of a change at any one boundary
    blocks: Array  # the fixed number of regimes, if the layout has layers


class Problem(NamedTuple):
    """One series under one model."""

    evidence: Evidence
    rows: Rows
    rules: Rules
    layout: Layout

    def take(self, boundaries: Array) -> Rows:
        """The rows at `boundaries`, which may have any shape."""
        return jax.tree.map(lambda row: row.at[boundaries].get(mode="clip"), self.rows)

    def permits(self, start: Array, end: Array) -> Array:
        """Whether `[start, end)` is long enough. The whole series always is."""
        rules = self.rules
        last = jnp.where(start == 0, 1, rules.min_last)
        shortest = jnp.where(end == rules.length, last, rules.min_length)
        return (end - start >= shortest) & (end <= rules.length)

    def score(self, start: Array, end: Array) -> Array:
        """The log evidence of the regimes `[start, end)`; minus infinity where too short."""
        evidence = self.evidence(self.take(start), self.take(end))
        return jnp.where(self.permits(start, end), evidence, -jnp.inf)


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
    pairs: Array  # (nodes, band) probability of the regime from node `j - 1 - d` to node `j`
    candidate: Array  # the one with the most evidence
    log_evidence: Array
    nodes_needed: Array  # above the layout's nodes, the answer is too coarse: ask again with more
    band_full: Array  # a regime may be longer than the band allows: ask again with a wider one
