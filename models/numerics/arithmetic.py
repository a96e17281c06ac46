"""Double-precision functions that vectorize. On a CPU, JAX's own work one value at a time, or
take twice the instructions.

They are exact to rounding, and keep to what AVX2 has: it cannot turn integers into floats.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.lax import bitcast_convert_type
from scipy.special import bernoulli

from regimewatch.models.runtime.compiler import computed

_FRACTION_BITS, _BIAS = 52, 1023
_WHOLE = np.float64(2**_FRACTION_BITS)  # added to a whole number, it leaves that in the last bits
_ROOT_HALF = np.sqrt(0.5).view(np.uint64)
_SHIFT = 8  # from here on, Stirling's series is exact with five terms
_STIRLING = [bernoulli(k)[k] / (k * (k - 1)) for k in (2, 4, 6, 8, 10)]
_EXPONENTIAL = [1 / math.factorial(k) for k in range(13)]


def unchecked_log(x: Array) -> Array:
    """The natural logarithm: a power of 2 from the bits, and the series of artanh for the rest.

    Zero, a negative number, infinity or NaN gives a finite, meaningless result and no error.
    """
    bits = bitcast_convert_type(x, jnp.uint64) + (np.float64(1).view(np.uint64) - _ROOT_HALF)
    power = _as_float(bits >> _FRACTION_BITS | _WHOLE.view(np.uint64)) - (_WHOLE + _BIAS)
    rest = _as_float((bits & np.uint64(2**_FRACTION_BITS - 1)) + _ROOT_HALF)
    ratio = (rest - 1) / (rest + 1)
    return power * math.log(2) + ratio * _polynomial([2 / k for k in range(1, 20, 2)], ratio**2)


def power_of_two(power: Array) -> Array:
    """For whole numbers up to 1023. From -1023 down it is 0."""
    biased = _at_least(power, -_BIAS) + (_WHOLE + _BIAS)
    return _as_float(bitcast_convert_type(biased, jnp.uint64) << _FRACTION_BITS)


def share_of(log: Array) -> Array:
    """The exponential of a log that is at most 0. Minus infinity and NaN give 0."""
    log = _at_least(log, -800.0)
    power = jnp.floor(log / math.log(2) + 0.5)
    return power_of_two(power) * _polynomial(_EXPONENTIAL, log - power * math.log(2))


def log_add(a: Array, b: Array) -> Array:
    """`log(exp(a) + exp(b))`, where either may be minus infinity."""
    return jnp.maximum(a, b) + unchecked_log(1 + share_of(-jnp.abs(a - b)))


class LogSum(NamedTuple):
    """A running sum of exponentials, `exp(peak) * total`."""

    peak: Array
    total: Array

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "LogSum":
        """Sums of nothing."""
        return cls(jnp.full(shape, -jnp.inf), jnp.zeros(shape))

    def plus(self, logs: Array) -> "LogSum":
        """With the exponentials along the first axis."""
        logs = computed(logs)
        peak = jnp.maximum(self.peak, logs.max(axis=0))
        return LogSum(peak, self.total * share_of(self.peak - peak) + share_of(logs - peak).sum(0))

    @property
    def log(self) -> Array:
        """Minus infinity for a sum of nothing."""
        return self.peak + unchecked_log(self.total)


def pick(values: Array, index: Array, axis: int = 0) -> Array:
    """`values[index]`, without the kernels that would allow for a negative one."""
    own = jax.lax.dynamic_index_in_dim(values, index, axis, False, allow_negative_indices=False)
    return cast(Array, own)


def count_below(rising: Array, values: Array) -> Array:
    """`searchsorted` for a few values, in one kernel."""
    return jnp.searchsorted(rising, values, method="compare_all").astype(int)


def log_gamma(x: Array) -> Array:
    """The logarithm of the gamma function."""
    product = x
    for k in range(1, _SHIFT):
        product *= x + k
    x += _SHIFT
    series = _polynomial(_STIRLING, 1 / x**2) / x
    return (
        (x - 0.5) * unchecked_log(x) - x + series + math.log(math.tau) / 2 - unchecked_log(product)
    )


def _polynomial(coefficients: Sequence[float], x: Array) -> Array:
    """From the constant up. Even and odd powers are summed apart, so that neither waits."""
    square = x * x

    def in_squares(terms: Sequence[float]) -> Any:
        total: Any = terms[-1]
        for term in terms[-2::-1]:
            total = total * square + term
        return total

    return cast(Array, in_squares(coefficients[::2]) + x * in_squares(coefficients[1::2]))


def _at_least(x: Array, floor: float) -> Array:
    """One instruction, where `jnp.maximum` takes three to pass a NaN on."""
    return jnp.where(x > floor, x, floor)


def _as_float(bits: Array) -> Array:
    return bitcast_convert_type(bits, jnp.float64)
