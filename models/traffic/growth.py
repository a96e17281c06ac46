"""Steady growth: the line that a series climbs along between its steps."""

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.windows import robust_square, shift, window_mean

SMALL_STEP = 0.18


def growth_rate(y: Array, reach: int) -> Array:
    """The rise in a period. Steps show as outliers among the rises from window to window."""
    mean = window_mean(y, reach, reach) + 0 * y
    lag = 2 * reach + 1
    noise = robust_square(y - mean)
    limit = 3 * jnp.sqrt(noise)
    rise = mean - shift(mean, lag)

    def refine(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        slope, spread = state
        weight = jnp.maximum(1 - (rise - slope) ** 2 / (12 * spread + 1e-12), 0.0) ** 2  # Tukey's
        total = jnp.nansum(weight) + 1e-9
        slope = jnp.nansum(weight * rise) / total
        return slope, 1.3 * jnp.nansum(weight * (rise - slope) ** 2) / total

    slope, spread = jax.lax.fori_loop(0, 6, refine, (jnp.zeros(()), robust_square(rise)))

    # Cut wherever a step may be, and fit one slope through the stretches that are left.
    # Several steps inflate the spread of the rises, but not the noise within a window.
    bar = jnp.minimum(8 * spread, jnp.maximum(35 * noise / lag, SMALL_STEP**2))
    stepping = shift((rise - slope) ** 2 > bar, -reach, False)
    fitted = _common_slope(mean + jnp.clip(y - mean, -limit, limit), stepping)
    # Between a few windows, a rise may as well be a step.
    return fitted * jnp.clip(jnp.sum(~jnp.isnan(rise)) / lag / 2 - 1, 0.0, 1.0)


def _common_slope(y: Array, cuts: Array) -> Array:
    """The least-squares slope, with a level of its own for each stretch between cuts."""
    used = ~cuts & ~jnp.isnan(y)
    time, y, stretch = jnp.arange(len(y)) * used, jnp.where(used, y, 0.0), jnp.cumsum(cuts)
    count, times = jax.ops.segment_sum(jnp.stack([used, time], axis=1), stretch, len(y) + 1)[
        stretch
    ].T
    centred = used * (time - times / jnp.maximum(count, 1))
    return (centred @ y) / (centred @ centred + 1.0)
