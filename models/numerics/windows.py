"""Moving windows over the last axis of an array. NaN marks a value that is missing."""

from functools import reduce

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.runtime.compiler import is_drafting

MEDIAN_SQUARE = 0.455  # of a standard normal value


def where_seen(values: Array, like: Array) -> Array:
    """`values`, missing wherever `like` is."""
    return jnp.where(jnp.isnan(like), jnp.nan, values)


def shift(values: Array, by: int, fill: float = jnp.nan) -> Array:
    """The value `by` places earlier; a negative `by` looks ahead."""
    padded = _pad(values, max(by, 0), max(-by, 0), fill)
    return padded[..., max(-by, 0) :][..., : values.shape[-1]]


def neighbours(values: Array, before: int, after: int, stride: int = 1) -> Array:
    """(window, size): every `stride`-th value from `before` places earlier to `after` later."""
    offsets = jnp.arange(0, before + after + 1, stride)
    return _pad(values, before, after, jnp.nan)[offsets[:, None] + jnp.arange(len(values))]


def running_sum(values: Array) -> Array:
    """`cumsum`, which XLA makes into half a dozen kernels. A draft has a loop, which is one."""
    if not is_drafting():
        return jnp.cumsum(values, axis=-1)
    steps = jnp.moveaxis(values.astype(jnp.result_type(values, 0)), -1, 0)
    return jnp.moveaxis(jax.lax.scan(_add, jnp.zeros_like(steps[0]), steps)[1], 0, -1)


def _add(total: Array, value: Array) -> tuple[Array, Array]:
    total += value
    return total, total


def totals(values: Array) -> Array:
    """Prefix sums: entry `t` adds up everything before `t`."""
    return shift(running_sum(values), 1, 0.0)


def window_sum(values: Array, before: int, after: int) -> Array:
    """The sum from `before` places earlier to `after` later. It takes no NaN."""
    running = running_sum(_pad(values, before + 1, after, 0.0))
    return running[..., before + after + 1 :] - running[..., : values.shape[-1]]


def window_mean(
    values: Array, before: int, after: int, prior: Array | float = 0.0, strength: float = 1e-9
) -> Array:
    """The mean over that window, counting `prior` as `strength` more values."""
    seen = ~jnp.isnan(values)
    total, count = window_sum(jnp.stack([jnp.where(seen, values, 0.0), seen]), before, after)
    return jnp.divide(total + strength * prior, count + strength)


def middle_values(values: Array) -> tuple[Array, Array]:
    """The lower and upper median along the first axis; NaN where it holds no value.

    Counting ranks is quadratic in the window, but vectorizes, and beats sorting on short ones.
    """
    count = jnp.sum(~jnp.isnan(values), axis=0, dtype=jnp.int32)
    single = values.astype(jnp.float32)
    rank = jnp.sum(single[:, None] <= single, axis=0, dtype=jnp.int32)
    # Row by row, the least value fuses with its choice. A reduction would store the whole table.
    low, high = (
        reduce(jnp.minimum, jnp.where(2 * rank >= least, values, jnp.inf))
        for least in (jnp.maximum(count, 1), count + 1)
    )
    return jnp.where(count > 0, low, jnp.nan), jnp.where(count > 0, high, jnp.nan)


def running_median(values: Array, half: int, stride: int = 1) -> Array:
    """The median within `half` places: it keeps steps, and drops what passes within `half`."""
    low, high = middle_values(neighbours(values, half, half, stride))
    return (low + high) / 2


def local_square(values: Array) -> Array:
    """The mean square within 14 places, judged by its median."""
    return running_median(values**2, 14, stride=2) / MEDIAN_SQUARE


def last_present(values: Array) -> Array:
    """The place of the last value that is not missing."""
    return len(values) - 1 - jnp.argmax(~jnp.isnan(values[::-1]))


def mean_or(values: Array, default: float) -> Array:
    """The mean of the values that are present along the last axis."""
    return jnp.nan_to_num(jnp.nanmean(values, axis=-1), nan=default)


def robust_square(values: Array, rounds: int = 2) -> Array:
    """The mean square along the last axis, with values beyond 3 sd counted as 3 sd."""
    # Square roots give a start that one wild value hardly moves; 2.19 makes it the normal variance.
    square = 2.19 * mean_or(jnp.sqrt(jnp.abs(values)), 0.0) ** 4
    for _ in range(rounds):
        square = mean_or(jnp.minimum(values**2, 9 * square[..., None]), 0.0)
    return square


def _pad(values: Array, before: int, after: int, fill: float) -> Array:
    widths = [(0, 0)] * (values.ndim - 1) + [(before, after)]
    return jnp.pad(values, widths, constant_values=fill)
