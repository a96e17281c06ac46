"""The engine's entry point: refine the nodes until they agree with the posterior, then decode."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.engine.boundaries import score_boundaries
from regimewatch.models.engine.decoding import best_changes, count_regimes, date_quantiles
from regimewatch.models.engine.nodes import cut_cells, demand, place_nodes
from regimewatch.models.engine.problem import Nodes, Posterior, Problem
from regimewatch.models.engine.recursion import log_evidence, pair_probability, pass_messages

TOLERANCE = 1e-3
MOST_PASSES = 12


class _Pass(NamedTuple):
    number: Array
    variant: Array
    nodes: Nodes
    band: Array
    pairs: Array
    log_evidence: Array
    log_probability: Array
    guide: Array
    error: Array


def infer(variants: Problem, log_prior: Array) -> Posterior:
    """The posterior of one series.

    The rows of `variants` have a leading axis of candidates, such as one for each degree of
    persistence. The candidate with the most evidence, times `log_prior`, is used. The first one
    finds the first nodes, so it should be the readiest to see a change.
    """
    rules, layout = variants.rules, variants.layout
    exact = rules.allowed.sum() <= layout.nodes - 2

    def chosen(variant: Array) -> Problem:
        return variants._replace(rows=jax.tree.map(lambda row: row[variant], variants.rows))

    def choose(nodes: Nodes) -> Array:
        evidence = jax.vmap(lambda rows: log_evidence(variants._replace(rows=rows), nodes))
        return jnp.argmax(evidence(variants.rows) + log_prior)

    def refine(last: _Pass) -> _Pass:
        cells = cut_cells(variants, demand(variants, last.guide))
        nodes = place_nodes(variants, cells, last.guide)
        variant, may_choose = last.variant, exact | (last.number > 0) | (len(log_prior) == 1)
        if len(log_prior) > 1:
            choosing = may_choose & (last.number <= 2)
            variant = jax.lax.cond(choosing, choose, lambda _: last.variant, nodes)
        problem = chosen(variant)
        messages = pass_messages(problem, nodes)
        pairs = pair_probability(problem, messages)
        log_probability, guide = score_boundaries(problem, nodes, messages)
        # The nodes are right once each carries the probability of the cell that it stands for.
        in_cell = jax.ops.segment_sum(jnp.exp(guide), cells, layout.nodes, indices_are_sorted=True)
        on_node = jnp.where(nodes.at < rules.length, pairs.sum(axis=1), 0.0)
        error = jnp.where(may_choose, jnp.abs(in_cell - on_node).max(), jnp.inf)
        return _Pass(
            *(last.number + 1, variant, nodes, messages.band, pairs, messages.log_evidence),
            *(log_probability, guide, error),
        )

    final = jax.lax.while_loop(
        lambda last: (last.error > TOLERANCE) & (last.number < MOST_PASSES),
        refine,
        _before_first_pass(variants),
    )
    problem = chosen(final.variant)
    count = count_regimes(problem, final.nodes, final.pairs)
    regimes = count.argmax() + 1
    changes = best_changes(problem, final.nodes, final.band, regimes)
    return Posterior(
        probability=jnp.exp(jnp.minimum(final.log_probability, 0.0)),
        count=count,
        regimes=regimes,
        changes=changes,
        quantiles=date_quantiles(problem, changes),
        nodes=final.nodes.at,
        pairs=final.pairs.astype(jnp.float32),
        variant=final.variant + 100 * final.number,
        log_evidence=final.log_evidence,
        nodes_needed=jnp.where(exact, 0, demand(problem, final.guide).sum()),
    )


def _before_first_pass(problem: Problem) -> _Pass:
    """A state whose guide is flat, so that the first nodes are evenly spaced."""
    count, band, _ = problem.layout
    zero, table = jnp.zeros((), int), jnp.zeros((count, band))
    nodes = Nodes(jnp.zeros(count, int), jnp.zeros(count), zero)
    flat = jnp.where(problem.rules.allowed, 0.0, -jnp.inf)
    return _Pass(zero, zero, nodes, table, table, jnp.zeros(()), flat, flat, jnp.asarray(jnp.inf))
