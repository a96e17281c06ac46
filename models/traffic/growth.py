"""The smooth curves that a series follows between its steps."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.sparse.linalg import cg

from regimewatch.models.numerics.windows import (
    robust_square,
    running_sum,
    shift,
    where_seen,
    window_mean,
)
from regimewatch.models.traffic.scale import SMALL_STEP, gain


class Rises(NamedTuple):
    """A fit to the rises from one window to the next, in which steps are outliers."""

    blend: Array  # of the shapes
    stray: Array  # what it leaves of each rise
    spread: Array  # the variance of that, steps aside


def fit_rises(y: Array, shapes: Array, reach: int) -> Rises:
    """Fit the rows of `shapes` to `y`, with windows that extend `reach` to each side."""
    means = where_seen(window_mean(jnp.vstack([y, where_seen(shapes, y)]), reach, reach), y)
    rises = means - shift(means, 2 * reach + 1)
    seen = ~jnp.isnan(rises[0])
    rise, expected = jnp.nan_to_num(rises[0]), jnp.nan_to_num(rises[1:])

    def refine(_: int, last: Rises) -> Rises:
        weight = seen * jnp.maximum(1 - last.stray**2 / (12 * last.spread + 1e-12), 0.0) ** 2
        products = (weight * expected) @ expected.T + 1e-6 * jnp.eye(len(shapes))
        moments = (weight * expected) @ rise
        blend, _ = cg(products, moments, maxiter=len(shapes))  # type: ignore[no-untyped-call]
        stray = rise - blend @ expected
        return Rises(blend, stray, 1.3 * (weight @ stray**2) / (weight.sum() + 1e-9))

    start = Rises(jnp.zeros(len(shapes)), rise, robust_square(rises[0]))
    fitted: Rises = jax.lax.fori_loop(0, 5, refine, start)  # Tukey's biweight
    return fitted


def growth_effect(y: Array, line: Array, reach: int) -> Array:
    """The multiple of `line` that fits `y`, with a new level after each likely step."""
    lag = 2 * reach + 1
    _, stray, spread = fit_rises(y, line[None], reach)
    mean = where_seen(window_mean(y, reach, reach), y)
    # Several steps inflate the spread of the rises, but not the noise within a window.
    noise = robust_square(y - mean)
    bar = jnp.minimum(8 * spread, jnp.maximum(35 * noise / lag, (SMALL_STEP * gain(mean)) ** 2))
    stepping = shift(stray**2 > bar, -reach, False)

    used, stretch = ~stepping & ~jnp.isnan(y), running_sum(stepping)
    sums = jax.ops.segment_sum(jnp.stack([used, used * line], axis=1), stretch, len(y) + 1)
    centred = used * (line - sums[stretch, 1] / jnp.maximum(sums[stretch, 0], 1))
    limit = 3 * jnp.sqrt(noise)
    tamed = jnp.nan_to_num(mean + jnp.clip(y - mean, -limit, limit))
    # Between a few windows, a rise may as well be a step.
    trust = jnp.clip(jnp.sum(~jnp.isnan(y)) / lag / 2 - 1.5, 0.0, 1.0)
    return trust * line * jnp.dot(centred, tamed) / (jnp.dot(centred, centred) + 1e-6)
