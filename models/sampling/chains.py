"""NumPyro's NUTS as one compiled program: vectorized chains, from warm-up to the last draw."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.flatten_util import ravel_pytree
from numpyro.infer.hmc import HMCState, hmc
from numpyro.infer.util import ParamInfo, constrain_fn, potential_energy

CHAINS = 4
WARMUP = 400
DRAWS = 1000  # that each chain keeps
TREE_DEPTH = 5
JUMPS = 4  # in a round
FARTHEST_JUMP = 30.0  # in units of `Start.spread`

Sites = dict[str, Any]


class Start(NamedTuple):
    """A first guess at the posterior, for each site on NumPyro's unconstrained scale."""

    centre: Sites
    spread: Sites


class Effort(NamedTuple):
    """How hard to try. These are data to the program, so a retry compiles nothing."""

    acceptance: Any  # the rate that the step size is tuned for
    thinning: Any  # iterations for each draw that is kept
    rounds: Any  # of jumps, in each iteration


def run_chains(
    model: Callable[[Any], None],
    rugged: tuple[str, ...],
    data: Any,
    start: Start,
    effort: Effort,
    seeds: Array,
) -> tuple[Sites, Array]:
    """The draws of every site as (chain, draw, ...), and each chain's count of divergences.

    `rugged` names vector sites of one length, along which the posterior may have several peaks.
    """
    origin, unravel = ravel_pytree(start.centre)
    scale = ravel_pytree(start.spread)[0]
    places = unravel(jnp.arange(len(origin), dtype=float))

    def sites(position: Array) -> Sites:
        return unravel(origin + scale * position)  # type: ignore[no-any-return]

    @jax.jit  # so that the model is traced once
    def energy(position: Array) -> Any:
        return potential_energy(model, (data,), {}, sites(position))

    def chain(key: Array) -> tuple[Array, Array]:
        begin, advance = hmc(energy, algo="NUTS")
        nuts_key, start_key, jump_key = jax.random.split(key, 3)
        position = jax.random.normal(start_key, origin.shape)
        # From so high an energy any first move is taken, which saves compiling one more gradient.
        first = begin(
            ParamInfo(position, jnp.asarray(1e100), 0 * position),
            WARMUP,
            step_size=0.3,
            target_accept_prob=effort.acceptance,
            max_tree_depth=TREE_DEPTH,
            rng_key=nuts_key,
        )

        def iterate(i: Array, carried: tuple[HMCState, Array, Array]) -> Any:
            state, kept, divergences = carried
            if rugged:
                groups = jnp.stack([places[name] for name in rugged], axis=1).astype(int)
                jump = partial(_jump, energy, groups, jump_key)
                state = jax.lax.fori_loop(i * effort.rounds, (i + 1) * effort.rounds, jump, state)
            state = advance(state)
            kept = kept.at[jnp.maximum(i - WARMUP, 0) // effort.thinning].set(state.z)
            return state, kept, divergences + (state.diverging & (i >= WARMUP))

        empty = first, jnp.zeros((DRAWS, len(origin))), jnp.zeros((), int)
        return jax.lax.fori_loop(0, WARMUP + DRAWS * effort.thinning, iterate, empty)[1:]  # type: ignore[no-any-return]

    def constrain(position: Array) -> Any:
        return constrain_fn(model, (data,), {}, sites(position), return_deterministic=True)

    key = jax.random.wrap_key_data(seeds, impl="threefry2x32")
    positions, divergences = jax.vmap(chain)(jax.random.split(key, CHAINS))
    draws = jax.lax.map(jax.vmap(constrain), positions.swapaxes(0, 1))
    return {name: values.swapaxes(0, 1) for name, values in draws.items()}, divergences


def _jump(
    energy: Callable[[Array], Array], groups: Array, key: Array, turn: Array, state: HMCState
) -> Any:
    """Metropolis moves of one row of `groups` at a time, over valleys that NUTS does not cross."""
    row_key, reach_key, step_key, accept_key = jax.random.split(jax.random.fold_in(key, turn), 4)
    shape = JUMPS, groups.shape[1]
    rows = groups[(jax.random.uniform(row_key, (JUMPS,)) * len(groups)).astype(int)]
    reach = FARTHEST_JUMP ** jax.random.uniform(reach_key, shape)
    steps = reach * jax.random.uniform(step_key, shape, minval=-1.0)
    allowances = jax.random.exponential(accept_key, (JUMPS,))

    def move(here: ParamInfo, proposal: tuple[Array, Array, Array]) -> tuple[ParamInfo, None]:
        row, step, allowance = proposal
        position = here.z.at[row].add(step)
        there = ParamInfo(position, *jax.value_and_grad(energy)(position))
        accepted = there.potential_energy < here.potential_energy + allowance
        return jax.tree.map(lambda new, old: jnp.where(accepted, new, old), there, here), None

    here = ParamInfo(state.z, state.potential_energy, state.z_grad)
    return state._replace(**jax.lax.scan(move, here, (rows, steps, allowances))[0]._asdict())
