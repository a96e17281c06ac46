"""The conjugate regression on a constant `c` and one input `x`, which several models share.

y ~ Normal(a c + b x, s),  a, b ~ Normal(0, s / ridge),  s ~ InverseGamma(1, scale)
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.arithmetic import log_gamma, unchecked_log
from regimewatch.models.numerics.windows import totals


class Moments(NamedTuple):
    """Sums of products."""

    n: Array
    cc: Array
    cx: Array
    xx: Array
    cy: Array
    xy: Array
    yy: Array

    def since(self, start: "Moments") -> "Moments":
        """The sums between an earlier boundary and this one."""
        return Moments(*(total - before for total, before in zip(self, start, strict=True)))


def running_moments(count: Array, c: Array, x: Array, y: Array) -> Moments:
    """The sums before each boundary. Observations with a NaN add nothing."""
    products = jnp.stack(jnp.broadcast_arrays(count, c * c, c * x, x * x, c * y, x * y, y * y))
    return Moments(*totals(jnp.where(jnp.isnan(c + x + y), 0.0, products)))


def noise_evidence(count: Array, squares: Array, scale: Array) -> Array:
    """The log density of `count` normal residuals, with their variance integrated out."""
    shape = 1 + count / 2
    return (
        log_gamma(shape)
        - shape * unchecked_log(jnp.pi * (2 * scale + squares))
        + unchecked_log(2 * jnp.pi * scale)
    )


def solve(sums: Moments, ridge: Array) -> tuple[Array, Array]:
    """The squares that the best line leaves, and the log Occam factor of its two coefficients."""
    cc, xx = sums.cc + ridge, sums.xx + ridge
    determinant = cc * xx - sums.cx**2
    explained = xx * sums.cy**2 - 2 * sums.cx * sums.cy * sums.xy + cc * sums.xy**2
    squares = jnp.maximum(sums.yy - explained / determinant, 0.0)
    return squares, -0.5 * unchecked_log(determinant / ridge**2)
