"""The engine's entry point: refine the nodes until they agree with the posterior, then decode."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.boundaries import score_boundaries
from regimewatch.models.engine.decoding import best_changes, count_regimes, date_quantiles
from regimewatch.models.engine.nodes import cut_cells, demand, place_nodes
from regimewatch.models.engine.problem import (
    Evidence,
    Layout,
    Nodes,
    Posterior,
    Problem,
    Rows,
    Rules,
)
from regimewatch.models.engine.recursion import (
    GROUP,
    Messages,
    Sweep,
    end_probability,
    log_evidence,
    pass_messages,
    sweep,
)
from regimewatch.models.engine.tables import tabulate
from regimewatch.models.numerics.arithmetic import pick

TOLERANCE = 5e-4
FEW = 78  # nodes: what the first passes get, and about as cheap as any fewer
MARGIN, SPARE = 1.1, 1.25  # of the nodes over the demand for them: the least, and the usual
# Far too few nodes overstate the demand, since every boundary then looks like a change.
GROWTH = 4.0  # the most from one pass to the next
MOST_PASSES = 20
# Among hundreds of changes, misplaced nodes overstate it too, and more room is dear. So from this
# many nodes, a layout that seems too small is first given some passes with all that it has.
PATIENT_NODES, PATIENCE = 1536, 3
CHOOSING_PASSES = 2  # those after the first, in which the candidate may change in any case


class _Pass(NamedTuple):
    number: Array
    candidate: Array
    nodes: Nodes
    messages: Messages
    change: Array  # with `guide`, as in `Scores`
    guide: Array
    wanted: Array  # each boundary's demand
    budget: Array  # the nodes for the next pass
    cramped: Array  # this one had too few
    full: Array  # the passes so far that had too few, and no room for more
    error: Array


def infer(
    evidence: Evidence, rows: Rows, favour: Array | None, rules: Rules, layout: Layout
) -> Posterior:
    """The posterior of one series, under the candidate with the most evidence.

    The `rows` have a leading axis of candidates. The first one finds the first nodes, so it
    should be the readiest to see a change. `favour`, by candidate and boundary, is added to the
    log odds of a change; it has no say in the choice.
    """
    room, patience = layout.nodes - 2, PATIENCE * (layout.nodes >= PATIENT_NODES)
    single = len(jax.tree.leaves(rows)[0]) == 1

    def under(candidate: Array) -> Problem:
        own, favoured = jax.tree.map(lambda row: pick(row, candidate), (rows, favour))
        return Problem.of(evidence, own, favoured, rules, layout)

    def refine(last: _Pass) -> _Pass:
        last = last._replace(budget=jnp.minimum(last.budget, room))
        candidate = last.candidate
        if not single:
            candidate = jax.lax.cond(
                (last.number > 0) & ((last.number <= CHOOSING_PASSES) | last.cramped),
                lambda: jnp.argmax(_evidences(evidence, rows, rules, layout, last)),
                lambda: last.candidate,
            )
        chosen, cells = under(candidate), cut_cells(rules, layout.nodes, last.wanted, last.budget)
        nodes = place_nodes(rules, layout.nodes, cells, last.guide)
        messages = pass_messages(chosen, nodes)
        scores = score_boundaries(chosen, nodes, messages, jnp.maximum(last.budget, FEW))

        # The nodes are right once each carries the probability of the cell that it stands for.
        in_cell = jax.ops.segment_sum(jnp.exp(scores.guide), cells, layout.nodes)
        on_node = jnp.where(nodes.at < rules.length, end_probability(chosen, messages), 0.0)
        is_chosen = single | (last.number > 0)
        error = jnp.where(is_chosen, jnp.abs(in_cell - on_node).max(), jnp.inf)
        wanted = demand(rules, scores)
        least, usual = _budgets(rules, layout, wanted.sum(), scores.change)
        budget = jnp.minimum(usual, last.budget * jnp.where(is_chosen, GROWTH, 1.0))
        found = candidate, nodes, messages, scores.change, scores.guide, wanted
        full = last.full + ((least > room) & (last.budget == room))
        return _Pass(last.number + 1, *found, budget, least > last.budget, full, error)

    def unsettled(last: _Pass) -> Array:
        return (last.error > TOLERANCE) | last.cramped

    def goes_on(last: _Pass) -> Array:
        has_room = (last.budget <= room) | (last.full < patience)
        return unsettled(last) & has_room & (last.number < MOST_PASSES)

    final = jax.lax.while_loop(goes_on, refine, _before_first_pass(rules, layout))
    chosen = under(final.candidate)
    tables = tabulate(chosen, final.nodes, final.messages)
    band_full = tables.overlong > 1e-4
    roomy = (final.budget <= room) | ~(final.cramped if patience else unsettled(final))
    count = count_regimes(chosen, final.nodes, tables, wanted=roomy & ~band_full)
    regimes = count.argmax() + 1
    changes = best_changes(chosen, final.nodes, tables, regimes)
    return Posterior(
        probability=jnp.exp(jnp.minimum(final.change, 0.0)),
        by_count=count,
        regimes=regimes,
        changes=changes,
        quantiles=date_quantiles(chosen, changes),
        nodes=final.nodes.at,
        pairs=tables.pairs,
        candidate=final.candidate,
        log_evidence=log_evidence(chosen, final.messages.backward),
        nodes_needed=jnp.where(roomy, final.nodes.last + 1, final.budget + 2),
        band_full=band_full,
    )


def _budgets(rules: Rules, layout: Layout, demand: Array, change: Array) -> tuple[Array, Array]:
    """The fewest nodes that meet a demand, and how many to give it."""
    few, room, every = _few(layout), layout.nodes - 2, 1.0 * rules.allowed.sum()
    least, usual = MARGIN * demand, jnp.maximum(SPARE * demand, jnp.minimum(2 * demand, few))
    if layout.layers:  # fixed blocks only describe, and need no fine resolution for that
        least, usual = 0 * least, jnp.minimum(usual, few)
    most = every
    if layout.makes_do:
        changes = jnp.exp(jnp.minimum(change, 0.0)).sum()
        most = jnp.where(layout.makes_do * changes <= layout.nodes, jnp.minimum(room, most), most)
    usual = jnp.where(rules.exhaustive | (every <= few), every, usual)
    return jnp.minimum(least, most), jnp.minimum(usual, most)


def _evidences(evidence: Evidence, rows: Rows, rules: Rules, layout: Layout, last: _Pass) -> Array:
    """Each candidate's log evidence. A quarter of the nodes is enough to tell them apart."""
    each = (2 if layout.layers else 4) * GROUP  # nodes of a pass, for each group here
    count, most = GROUP * -(-layout.nodes // each), GROUP * -(-(last.budget + 1) // each)
    cells = cut_cells(rules, count, last.wanted, most - 2)
    nodes = place_nodes(rules, count, cells, last.guide)
    coarse = layout._replace(nodes=count, band=min(count, layout.band))

    def of_one(rows: Rows) -> Array:
        problem = Problem.of(evidence, rows, None, rules, coarse)
        return log_evidence(problem, sweep(problem, nodes, onward=False)[0])

    return jax.vmap(of_one)(rows)


def _before_first_pass(rules: Rules, layout: Layout) -> _Pass:
    """A state that spreads the nodes evenly."""
    count, layers, allowed = layout.nodes, layout.layers, 1.0 * rules.allowed
    zero, nowhere = jnp.zeros((), int), jnp.zeros(count, int)
    nothing, flat = Sweep(*jnp.zeros((2, max(layers, 1), count))), jnp.zeros(len(allowed))
    found = zero, Nodes(nowhere, jnp.zeros(count), zero), Messages(nothing, nothing, nowhere)
    budget = jnp.minimum(allowed.sum(), jnp.where(rules.exhaustive, count, _few(layout)))
    return _Pass(zero, *found, flat, flat, allowed, budget, zero > 0, zero, jnp.inf + zero)


def _few(layout: Layout) -> int:
    return max(FEW, 8 * layout.layers - 2)
