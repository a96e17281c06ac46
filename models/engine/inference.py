"""The engine's entry point: refine the nodes until they agree with the posterior, then decode."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.boundaries import Scores, score_boundaries
from regimewatch.models.engine.decoding import best_changes, count_regimes, date_quantiles
from regimewatch.models.engine.nodes import cut_cells, demand, place_nodes
from regimewatch.models.engine.problem import Layout, Nodes, Posterior, Problem
from regimewatch.models.engine.recursion import (
    Messages,
    Sweep,
    log_evidence,
    pair_probability,
    partners,
    sweep,
)
from regimewatch.models.numerics.arithmetic import unchecked_log

TOLERANCE = 5e-4
MARGIN = 1.1  # of the nodes over the demand for them
MOST_PASSES = 10
CHOOSING_PASSES = 2  # those after the first, in which the candidate may still change


class _Pass(NamedTuple):
    number: Array
    candidate: Array
    nodes: Nodes
    messages: Messages
    pairs: Array
    scores: Scores
    error: Array


def infer(problem: Problem, favour: Array | None, hint: Array) -> Posterior:
    """The posterior of one series, under the candidate with the most evidence.

    The rows of `problem` have a leading axis of candidates. The first one finds the first nodes,
    so it should be the readiest to see a change. `favour`, by candidate and boundary, is added to
    the log odds of a change; it has no say in the choice. `hint` is the change probability at a
    coarser resolution, or 1 everywhere.
    """
    rules, layout = problem.rules, problem.layout
    single = len(jax.tree.leaves(problem.rows)[0]) == 1

    def under(candidate: Array) -> Problem:
        rows = jax.tree.map(lambda row: row[candidate], problem.rows)
        if favour is None:
            return problem._replace(rows=rows)
        return problem._replace(
            rows=(rows, favour[candidate]),
            evidence=lambda start, end: problem.evidence(start[0], end[0]) + start[1],
        )

    def refine(last: _Pass) -> _Pass:
        wanted, guide = demand(problem, last.scores), last.scores.guide
        candidate = last.candidate
        if not single:
            candidate = jax.lax.cond(
                (last.number > 0) & (last.number <= CHOOSING_PASSES),
                lambda: jnp.argmax(_evidences(problem, wanted, guide)),
                lambda: last.candidate,
            )
        chosen, cells = under(candidate), cut_cells(problem, wanted)
        nodes = place_nodes(problem, cells, guide)
        messages = Messages(sweep(chosen, nodes, onward=True), sweep(chosen, nodes, onward=False))
        pairs = pair_probability(chosen, messages)
        scores = score_boundaries(chosen, nodes, messages, pairs)

        # The nodes are right once each carries the probability of the cell that it stands for.
        in_cell = jax.ops.segment_sum(jnp.exp(scores.guide), cells, layout.nodes)
        on_node = jnp.where(nodes.at < rules.length, pairs.sum(axis=1), 0.0)
        error = jnp.where(single | (last.number > 0), jnp.abs(in_cell - on_node).max(), jnp.inf)
        return _Pass(last.number + 1, candidate, nodes, messages, pairs, scores, error)

    def unsettled(last: _Pass) -> Array:
        # Passes cannot make up for too few nodes: the caller will ask again with more.
        hopeless = (last.number > CHOOSING_PASSES) & (needed(last) > layout.nodes)
        return (last.error > TOLERANCE) & (last.number < MOST_PASSES) & ~hopeless

    def needed(last: _Pass) -> Array:
        if layout.layers:  # fixed blocks only describe, and need no fine resolution for that
            return jnp.zeros(())
        need = jnp.minimum(MARGIN * demand(problem, last.scores).sum(), rules.allowed.sum() + 2)
        if not layout.makes_do:
            return need
        changes = jnp.exp(jnp.minimum(last.scores.change, 0.0)).sum()
        return jnp.where(
            layout.makes_do * changes <= layout.nodes, jnp.minimum(need, layout.nodes), need
        )

    final = jax.lax.while_loop(unsettled, refine, _before_first_pass(problem, hint))
    chosen = under(final.candidate)
    band_full = _band_full(problem, final.pairs)
    enough = (needed(final) <= layout.nodes) & ~band_full
    count = count_regimes(chosen, final.nodes, final.pairs, wanted=enough)
    regimes = count.argmax() + 1
    changes = best_changes(chosen, final.nodes, final.messages, regimes)
    return Posterior(
        probability=jnp.exp(jnp.minimum(final.scores.change, 0.0)),
        by_count=count,
        regimes=regimes,
        changes=changes,
        quantiles=date_quantiles(chosen, changes),
        nodes=final.nodes.at,
        pairs=final.pairs.astype(jnp.float32),
        candidate=final.candidate,
        log_evidence=log_evidence(chosen, final.messages.backward),
        nodes_needed=needed(final),
        band_full=band_full,
    )


def _band_full(problem: Problem, pairs: Array) -> Array:
    """Whether some regime may span over half of a band that is narrower than the series."""
    count, band, *_ = problem.layout
    spans = jnp.arange(count)[:, None] - partners(problem, jnp.arange(count))
    return (band < count) & (jnp.sum(pairs, where=spans > band // 2) > 1e-4)


def _evidences(problem: Problem, wanted: Array, guide: Array) -> Array:
    """Each candidate's log evidence. A quarter of the nodes is enough to tell them apart."""
    nodes, band, layers, *_ = problem.layout
    count = max(nodes // 4, 4 * layers)
    band = min(count, band)
    coarse = problem._replace(layout=Layout(count - count % band, band, layers))
    placed = place_nodes(coarse, cut_cells(coarse, wanted), guide)
    return jax.vmap(
        lambda rows: log_evidence(coarse, sweep(coarse._replace(rows=rows), placed, onward=False))
    )(problem.rows)


def _before_first_pass(problem: Problem, hint: Array) -> _Pass:
    """A state whose scores are the hint. One that is not flat stands for the first pass."""
    count, band, layers, *_ = problem.layout
    zero, table = jnp.zeros((), int), jnp.zeros((count, band))
    nodes = Nodes(jnp.zeros(count, int), jnp.zeros(count), zero)
    nothing = Sweep(table, *jnp.zeros((2, max(layers, 1), count)))
    scores = Scores(unchecked_log(hint + 1e-12), jnp.full_like(hint, -jnp.inf))
    number = (hint < 1).any().astype(int)
    return _Pass(number, zero, nodes, Messages(nothing, nothing), table, scores, jnp.inf + zero)
