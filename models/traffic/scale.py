"""The scale on which counts are modelled: a square root for few, a logarithm for many."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from regimewatch.models.job import Floats

SHARE = 0.15  # a level that is less than this below another is the same level
SMALL_STEP = -float(np.log1p(-SHARE))  # the same in logs
KNEE = 10.0  # the count at which the one turns into the other
FINE = 10_000  # the count that stands for the mean of amounts with decimals
OFFSET = 3 / 8  # Anscombe's, which evens out the variance of small Poisson counts
SPARSE = 0.85  # on this scale: a count of about 1.5
ZERO = float(2 * np.arcsinh(np.sqrt(OFFSET / KNEE)))


def compress(counts: Floats) -> Floats:
    """Counts on the model's scale."""
    return 2 * np.arcsinh(np.sqrt((counts + OFFSET) / KNEE))


def expand(level: Floats) -> Floats:
    """The model's scale in counts."""
    counts: Floats = KNEE * np.sinh(np.maximum(level, 0.0) / 2) ** 2 - OFFSET
    return np.maximum(counts, 0.0)


def gain(level: Array) -> Array:
    """How far `level` moves when the log of its count moves by 1: 0 at none, 1 at many."""
    fall = jnp.exp(-jnp.maximum(level, ZERO))
    return ((1 - fall) ** 2 - 4 * OFFSET / KNEE * fall) / (1 - fall**2)


def poisson_variance(level: Array) -> Array:
    """The variance that chance alone gives at `level`, and a little even at a count of 0."""
    fall = jnp.exp(-jnp.maximum(level, ZERO))
    count = KNEE * (1 - fall) ** 2 / (4 * fall) - OFFSET
    return (1 - 0.85 * jnp.exp(-1.25 * count)) / (count + OFFSET + KNEE)


def unit_of(y: Floats) -> float:
    """What counts as one. Amounts with decimals have no such unit, and so no Poisson noise,
    unless they are so sparse that each may be a single sale."""
    if (y == np.rint(y)).all():
        return 1.0
    present = y[y > 0]
    return float(present.mean()) / (FINE if 3 * len(present) > 2 * len(y) else 2)
