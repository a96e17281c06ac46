"""Double-precision functions that vectorize. On a CPU, JAX's own work one value at a time.

They are exact to rounding, for arguments that are positive and finite.
"""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.lax import bitcast_convert_type
from scipy.special import bernoulli

_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))
_FRACTION_BITS = 52
_SHIFT = 8  # from here on, Stirling's series is exact with five terms
_STIRLING = [bernoulli(k)[k] / (k * (k - 1)) for k in (10, 8, 6, 4, 2)]


def unchecked_log(x: Array) -> Array:
    """The natural logarithm: a power of 2 from the bits, and the series of artanh for the rest.

    Zero, a negative number, infinity or NaN gives a finite, meaningless result and no error.
    """
    bits = bitcast_convert_type(x, jnp.int64)
    power = (bits - _ROOT_HALF) >> _FRACTION_BITS
    rest = bitcast_convert_type(bits - (power << _FRACTION_BITS), jnp.float64)
    ratio = (rest - 1) / (rest + 1)
    return power * math.log(2) + ratio * _polynomial([2 / k for k in range(19, 0, -2)], ratio**2)


def log_add(a: Array, b: Array) -> Array:
    """`log(exp(a) + exp(b))`, where either may be minus infinity."""
    return jnp.maximum(a, b) + unchecked_log(1 + jnp.exp(jnp.where(a == b, 0.0, -jnp.abs(a - b))))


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


def _polynomial(coefficients: list[float], x: Array) -> Array:
    """From the highest power down. `jnp.polyval` would compile to a loop."""
    total = jnp.full_like(x, coefficients[0])
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total
