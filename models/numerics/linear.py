"""The conjugate regression that several models share.

y ~ Normal(b x, s),  each of b ~ Normal(0, s / ridge),  s ~ InverseGamma(1, scale)
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from regimewatch.models.numerics.arithmetic import log_gamma, unchecked_log
from regimewatch.models.numerics.windows import totals


class Moments(NamedTuple):
    """Sums of products of a constant `c`, one input `x`, and `y`."""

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


class Products(NamedTuple):
    """Sums of products of any number of inputs and, last, `y`."""

    n: Array
    upper: tuple[tuple[Array, ...], ...]  # each one's products with itself and those after it

    def since(self, start: "Products") -> "Products":
        """The sums between an earlier boundary and this one."""
        between: Products = jax.tree.map(jnp.subtract, self, start)
        return between


def running_products(columns: Sequence[Array]) -> Products:
    """The sums before each boundary. Observations with a NaN add nothing."""
    seen = ~jnp.isnan(sum(columns))
    own = [jnp.where(seen, column, 0.0) for column in columns]
    terms = Products(1.0 * seen, tuple(tuple(a * b for b in own[k:]) for k, a in enumerate(own)))
    leaves, structure = jax.tree.flatten(terms)
    sums: Products = jax.tree.unflatten(structure, list(totals(jnp.stack(leaves))))
    return sums


def solve(sums: Products, ridge: Array) -> tuple[Array, Array]:
    """The squares that the best line leaves, and the log Occam factor of its coefficients.

    Gaussian elimination, written out so that it fuses over all regimes at once.
    """
    rows, determinant = sums.upper, jnp.asarray(1.0)
    while len(rows) > 1:
        (square, *cross), *rest = rows
        pivot = jnp.maximum(square, 0.0) + ridge
        determinant *= pivot / ridge
        rows = tuple(
            tuple(entry - share * other for entry, other in zip(row, cross[k:], strict=True))
            for k, (row, share) in enumerate(zip(rest, (c / pivot for c in cross), strict=True))
        )
    return jnp.maximum(rows[0][0], 0.0), -0.5 * unchecked_log(determinant)
