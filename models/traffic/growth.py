"""Steady growth: the line that a series climbs along between its steps."""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.windows import robust_square, shift, window_mean


def growth_rate(y: Array, reach: int) -> Array:
    """The typical rise in a period, from window to window. Steps are left out as outliers."""
    mean = window_mean(y, reach, reach) + 0 * y
    lag = 2 * reach + 1
    rise = mean - shift(mean, lag)

    def refine(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        slope, spread = state
        weight = jnp.maximum(1 - (rise - slope) ** 2 / (12 * spread + 1e-12), 0.0) ** 2  # Tukey's
        total = jnp.nansum(weight) + 1e-9
        slope = jnp.nansum(weight * rise) / total
        return slope, 1.3 * jnp.nansum(weight * (rise - slope) ** 2) / total

    slope, spread = jax.lax.fori_loop(0, 6, refine, (jnp.zeros(()), robust_square(rise)))
    # Between a few windows, a rise may as well be a step; in a wandering series, chance.
    windows = jnp.sum(~jnp.isnan(rise)) / lag
    chance = spread / 2 / jnp.maximum(windows, 1.0)
    trust = jnp.clip(windows / 2 - 1, 0.0, 1.0) * jnp.maximum(1 - chance / (slope**2 + 1e-12), 0.0)
    return trust * slope / lag
