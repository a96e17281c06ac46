"""The NumPyro model of gradual transitions: straight lines, blended by sigmoid weights.

    s_j(t) = sigmoid(k_j (t - tau_j)),   w_j = s_(j-1) - s_j,   s_0 = 1,   s_M = 0
    y_t = sum_j w_j(t) (a_j + b_j x_t) + u_t
    u_t = rho u_(t-1) + e_t,   e_t ~ Normal(0, variance sum_j w_j(t) sigma_j^2)

Given everything else, the lines are normal. So they are integrated out, and drawn as offsets from
their conditional posterior: a date can then move without having to drag two lines along.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpyro
from jax import Array
from jax.scipy.linalg import solve_triangular
from numpyro import distributions

LINE_PRIOR = 10.0  # the standard deviation of each coefficient, as `y` has 1
NOISE_PRIOR = 1.0  # that of each log sigma
LEAST_VARIANCE = 1e-10  # keeps the posterior proper where a line fits perfectly


class Data(NamedTuple):
    """A standardized series, padded, and the priors that its exact fit suggests."""

    y: Any  # (size,)
    x: Any  # (blocks, size), as each block's line sees it
    noise: Any  # (size,) each observation's relative variance; 0 in the padding
    sigma: Any  # (blocks,) the prior's median
    dates: Any  # (2, blocks - 1) the bounds of each tau, which keep them in order
    sharpness: Any  # (2, blocks - 1) the bounds of each k
    most_rho: Any  # 1, or 0 for independent errors


class Errors(NamedTuple):
    """The AR(1) errors of one set of parameters."""

    rho: Array
    precision: Array  # of each innovation; 0 in the padding

    def whiten(self, values: Array) -> Array:
        """Turn errors into their innovations, along the last axis."""
        earlier = jnp.concatenate([jnp.zeros_like(values[..., :1]), values[..., :-1]], axis=-1)
        return values - self.rho * earlier

    @property
    def log_scale(self) -> Array:
        """The log density of errors that are all 0."""
        return jnp.log(jnp.where(self.precision > 0, self.precision / (2 * jnp.pi), 1.0)).sum() / 2


class Lines(NamedTuple):
    """The normal posterior of all levels and then all slopes, given everything else."""

    root: Array  # the Cholesky factor of its precision
    explained: Array  # its mean, times that factor
    log_evidence: Array  # up to a constant

    def draw(self, offsets: Array | float) -> Array:
        """The coefficients that lie these standard normal offsets from the mean."""
        return solve_triangular(self.root, self.explained + offsets, lower=True, trans=1)


def blended_lines(data: Data) -> None:
    """The model. Dates and sharpnesses are uniform within their bounds."""
    blocks = len(data.sigma)
    place, pace = (_unit(name, (blocks - 1,)) for name in ("place", "pace"))
    (earliest, latest), (softest, sharpest) = data.dates, data.sharpness
    tau = numpyro.deterministic("tau", earliest + place * (latest - earliest))
    sharpness = numpyro.deterministic("sharpness", softest + pace * (sharpest - softest))
    rho = numpyro.deterministic("rho", data.most_rho * (2 * _unit("memory", ()) - 1))
    sigma = numpyro.sample("sigma", distributions.LogNormal(jnp.log(data.sigma), NOISE_PRIOR))
    offsets = numpyro.sample("offsets", distributions.Normal().expand([2 * blocks]))

    lines = _solve(data, *_lay_out(data, tau, sharpness, sigma, rho))
    numpyro.factor("y", lines.log_evidence)
    numpyro.deterministic("lines", lines.draw(offsets).reshape(2, blocks))


def evaluate(data: Data, point: dict[str, Array]) -> tuple[Array, Array]:
    """The blend of the lines that suit one value of all else, and its log-likelihood."""
    design, errors = _lay_out(data, *(point[name] for name in ("tau", "sharpness", "sigma", "rho")))
    line = _solve(data, design, errors).draw(0.0) @ design
    return line, errors.log_scale - errors.precision @ errors.whiten(data.y - line) ** 2 / 2


def _solve(data: Data, design: Array, errors: Errors) -> Lines:
    whitened = errors.whiten(jnp.concatenate([design, data.y[None]]))
    products = (whitened * errors.precision) @ whitened.T
    # With `y` as a last row, the factor ends in what the lines explain, and what they leave.
    factor = jnp.linalg.cholesky(products + jnp.eye(len(products)) / LINE_PRIOR**2)
    pivots = jnp.diag(factor)
    log_evidence = errors.log_scale - jnp.log(pivots[:-1]).sum() - pivots[-1] ** 2 / 2
    return Lines(factor[:-1, :-1], factor[-1, :-1], log_evidence)


def _lay_out(
    data: Data, tau: Array, sharpness: Array, sigma: Array, rho: Array
) -> tuple[Array, Errors]:
    """What multiplies the levels and then the slopes, as (2 blocks, size), and the errors."""
    time = jnp.arange(len(data.y))
    passed = jax.nn.sigmoid(sharpness[:, None] * (time - tau[:, None]))
    ends = jnp.ones((1, len(time)))
    # Far out, the tail of a slow transition overtakes that of a quicker one.
    weights = jnp.maximum(-jnp.diff(jnp.concatenate([ends, passed, 0 * ends]), axis=0), 0.0)
    weights /= weights.sum(axis=0)
    variance = (sigma**2 + LEAST_VARIANCE) @ weights
    share = jnp.where(time == 0, 1 - rho**2, 1.0)  # the first error is stationary
    precision = share / (variance * jnp.where(data.noise > 0, data.noise, 1.0)) * (data.noise > 0)
    return jnp.concatenate([weights, weights * data.x]), Errors(rho, precision)


def _unit(name: str, shape: tuple[int, ...]) -> Any:
    """Uniform between 0 and 1. NumPyro takes no empty site, which one block would have."""
    uniform = distributions.Uniform().expand(shape)
    return numpyro.sample(name, uniform) if all(shape) else jnp.zeros(shape)
