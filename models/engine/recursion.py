"""The recursion over nodes, which runs onward from the start or back from the end.

Messages begin with an axis of layers. With a fixed number of blocks, layer `k` holds the
segmentations with `k` changes so far. With a free number there is one layer for all.

Nodes are taken in groups, and only as many groups as are in use. So the time follows a series'
need, and one compiled program serves every need that its layout has room for.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.nn import logsumexp

from regimewatch.models.engine.problem import Nodes, Problem
from regimewatch.models.numerics.arithmetic import LogSum, log_add, pick

GROUP = 32  # nodes. A regime spans whole groups of the band, and so may fall a little short of it
NEGLIGIBLE = -20.7  # the log probability of a regime that nothing after the sweeps need consider


class Sweep(NamedTuple):
    """Log sums over all segmentations that lie behind each node, in one direction."""

    reaching: Array  # (layers, nodes)
    leaving: Array  # (layers, nodes) with the node's own prior


class Messages(NamedTuple):
    """Both sweeps."""

    forward: Sweep
    backward: Sweep
    latest: Array  # (nodes,) the last node to end a plausible regime from each, or an earlier one


def pass_messages(problem: Problem, nodes: Nodes) -> Messages:
    """Nothing beyond a sure change is plausible, unless blocks are fixed: then any may give way."""
    forward, _ = sweep(problem, nodes, onward=True)
    if problem.layout.layers:
        backward, _ = sweep(problem, nodes, onward=False)
        return Messages(forward, backward, jnp.full_like(nodes.at, nodes.last))
    least = NEGLIGIBLE + forward.reaching[0, nodes.last] - forward.leaving[0]
    backward, latest = sweep(problem, nodes, onward=False, least=least)
    latest = jnp.maximum(latest.astype(int), jnp.arange(len(latest)))
    return Messages(forward, backward, jax.lax.cummax(latest))


def groups_used(problem: Problem, nodes: Nodes) -> Array | int:
    """Series that are stacked keep in step, and so take all."""
    return problem.layout.nodes // GROUP if problem.layout.wide else nodes.last // GROUP + 1


def sweep(
    problem: Problem, nodes: Nodes, onward: bool, least: Array | None = None
) -> tuple[Sweep, Array]:
    """The messages, and the highest node to send each one more than `least`, if that is given."""
    count, band, layers, *_ = problem.layout
    points = problem.take(nodes.at.reshape(-1, GROUP))
    numbers = jnp.arange(count, dtype=float).reshape(-1, GROUP)
    prior = (nodes.log_weight + problem.rules.log_odds).reshape(-1, GROUP)
    used, nothing = groups_used(problem, nodes), jnp.full((max(layers, 1), GROUP), -jnp.inf)
    origin, first = 0 if onward else nodes.last, nothing[:, :1].at[0].set(0.0)

    def onward_from(reaching: Array, prior: Array, number: Array) -> Array:
        changed = jnp.roll(reaching, 1, axis=0).at[0].set(-jnp.inf) if layers else reaching
        return jnp.where(number == origin, first, changed + prior)

    def advance(step: Array, state: tuple[Sweep, Array]) -> tuple[Sweep, Array]:
        (done, highest), own = state, step if onward else used - 1 - step
        receivers = pick(points, own, 1)

        def note(highest: Array, sender: Array, terms: Array) -> Array:
            if least is None:
                return highest
            matters = terms[:, 0] > pick(least.reshape(-1, GROUP), own)
            senders = jnp.where(matters, pick(numbers, sender)[:, None], 0.0)
            return jnp.maximum(highest, senders.max(axis=0))

        def meet(ahead: Array, met: tuple[LogSum, Array, Array]) -> tuple[LogSum, Array, Array]:
            sender = own + ahead if onward else own - ahead
            table = problem.score(pick(points, sender, 1)[..., None], receivers, onward)
            terms = pick(done.leaving, sender).T[..., None] + table[:, None]
            return met[0].plus(terms), note(met[1], sender, terms), table

        # The group meets itself last. It has nothing to send as yet, but that leaves its table.
        unmet = LogSum.empty(nothing.shape), jnp.zeros(GROUP), jnp.zeros((GROUP, GROUP))
        total, high, table = jax.lax.fori_loop(
            -jnp.minimum(step, band // GROUP - 1), 1, meet, unmet
        )
        priors, places = pick(prior, own), pick(numbers, own)

        def pass_node(turn: Array, reaching: Array) -> Array:
            node = turn if onward else GROUP - 1 - turn
            own = pick(reaching, node, axis=1)[:, None], pick(priors, node), pick(places, node)
            return log_add(reaching, onward_from(*own) + pick(table, node))

        reaching = jax.lax.fori_loop(0, GROUP, pass_node, total.log)
        leaving = onward_from(reaching, priors, places)
        found = Sweep(reaching, leaving), note(high, own, leaving.T[..., None] + table[:, None])
        updated: tuple[Sweep, Array] = jax.tree.map(
            lambda whole, part: jax.lax.dynamic_update_index_in_dim(whole, part, own, 0),
            (done, highest),
            found,
        )
        return updated

    unreached = jnp.broadcast_to(nothing, (len(numbers), *nothing.shape))
    done, highest = jax.lax.fori_loop(0, used, advance, (Sweep(unreached, unreached), 0 * numbers))
    return Sweep(*(side.swapaxes(0, 1).reshape(-1, count) for side in done)), highest.ravel()


def log_evidence(problem: Problem, backward: Sweep) -> Array:
    """The log evidence of the series, summed over segmentations."""
    return backward.reaching[problem.rules.blocks - 1 if problem.layout.layers else 0, 0]


def log_probability(
    problem: Problem, messages: Messages, before: Array, after: Array, between: int
) -> Array:
    """Pair a forward and a backward message in every way that leaves `between` changes between."""
    total = log_evidence(problem, messages.backward)
    if not problem.layout.layers:
        return before[0] + after[0] - total
    remaining = problem.rules.blocks - 1 - between - jnp.arange(problem.layout.layers)
    partner = after.at[remaining].get(mode="fill", fill_value=-jnp.inf, wrap_negative_indices=False)
    return logsumexp(before + partner, axis=0) - total


def end_probability(problem: Problem, messages: Messages) -> Array:
    """That a regime ends at each node."""
    before, after = messages.forward.reaching, messages.backward.leaving
    return jnp.exp(log_probability(problem, messages, before, after, between=0))
