"""Moving windows over the last axis of an array. NaN marks a value that is missing."""

from collections.abc import Iterator
from functools import reduce

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.runtime.compiler import computed
from regimewatch.models.runtime.device import current

MEDIAN_SQUARE = 0.455  # of a standard normal value


def where_seen(values: Array, like: Array) -> Array:
    """`values`, missing wherever `like` is."""
    return jnp.where(jnp.isnan(like), jnp.nan, values)


def shift(values: Array, by: int, fill: float = jnp.nan) -> Array:
    """The value `by` places earlier; a negative `by` looks ahead."""
    padded = _pad(values, max(by, 0), max(-by, 0), fill)
    return padded[..., max(-by, 0) :][..., : values.shape[-1]]


def neighbours(values: Array, before: int, after: int, stride: int = 1) -> list[Array]:
    """The values at every `stride`-th offset, from `before` places earlier to `after` later."""
    padded = computed(_pad(values, before, after, jnp.nan))
    return [padded[offset:][: len(values)] for offset in range(0, before + after + 1, stride)]


def running_sum(values: Array) -> Array:
    """`cumsum`, which XLA makes into half a dozen kernels. On a CPU it is a loop, which is one."""
    if current().platform != "cpu":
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
    values = computed(values)
    seen = ~jnp.isnan(values)
    total, count = window_sum(jnp.stack([jnp.where(seen, values, 0.0), seen]), before, after)
    return computed(jnp.divide(total + strength * prior, count + strength))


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
    window, fill = neighbours(values, half, half, stride), jnp.full_like(values, -jnp.inf)
    for place, own in enumerate(window):  # missing values go to either end in turn
        window[place], fill = (
            jnp.where(jnp.isnan(own), *two) for two in [(fill, own), (-fill, fill)]
        )
    for low, high in _exchanges(len(window)):
        a, b = window[low], window[high]
        window[low], window[high] = jnp.where(a < b, a, b), jnp.where(a > b, a, b)
    middle, is_odd = divmod(len(window), 2)
    if len(window) == 1:
        return values
    other = jnp.where((fill > 0) == is_odd, window[middle - 1 + 2 * is_odd], window[middle])
    return computed((window[middle] + other) / 2)


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    """The places to put in order, pair by pair, to sort any `count` values (Batcher 1968)."""
    for run in (1 << power for power in range((count - 1).bit_length())):
        for gap in (run >> power for power in range(run.bit_length())):
            for low in range(gap % run, count - gap):
                if (low - gap % run) // gap % 2 == 0 and low // run // 2 == (low + gap) // run // 2:
                    yield low, low + gap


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
