"""The blended model's density, and the bounds that it is given."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import expit

from regimewatch.models.fit import Change
from regimewatch.models.sampling import blend
from regimewatch.models.sampling.transitions import date_bounds


def plain_log_density(y, x, tau, sigma, rho):
    """The published model with k = 2, as one multivariate normal."""
    time = np.arange(len(y))
    first, second = expit(2 * (time - tau[:, None]))
    weights = np.stack([1 - first, first - second, second])
    variance = sigma**2 @ weights / np.where(time == 0, 1 - rho**2, 1)
    carry = np.linalg.inv(np.eye(len(y)) - rho * np.eye(len(y), k=-1))
    design = np.concatenate([weights, weights * x])
    covariance = carry * variance @ carry.T + blend.LINE_PRIOR**2 * design.T @ design
    prior = stats.lognorm(blend.NOISE_PRIOR).logpdf(sigma).sum()
    return stats.multivariate_normal(cov=covariance).logpdf(y) + prior


def test_integrating_out_the_lines_and_padding_change_no_density():
    rng = np.random.default_rng(0)
    y, x = rng.normal(size=(2, 20))
    dates = np.array([[3.0, 11.0], [9.0, 17.0]])
    padded = (np.pad(values, (0, 12)) for values in (y, x, np.ones(20)))
    data = blend.Data(*padded, np.ones(3), dates, np.full((2, 2), 2.0), 1.0)
    density = jax.jit(lambda point: log_density(blend.blended_lines, (data,), {}, point)[0])

    gaps = []
    for _ in range(5):
        place, memory, sigma = rng.random(2), rng.random(), rng.uniform(0.3, 2, 3)
        point = {"place": place, "pace": place, "memory": memory, "sigma": sigma}
        with jax.enable_x64(True):
            ours = float(density({**point, "offsets": np.zeros(6)}))
        gaps.append(ours - plain_log_density(y, x, dates[0] + 6 * place, sigma, 2 * memory - 1))
    assert gaps == pytest.approx([gaps[0]] * 5, abs=1e-6)


@given(st.lists(st.integers(0, 30), min_size=2, max_size=6), st.integers(1, 12), st.integers(0, 40))
def test_dates_within_their_bounds_leave_every_regime_its_least_length(spare, shortest, doubt):
    *starts, length = np.cumsum(np.array(spare) + shortest)
    changes = [Change(at, at - doubt, at + doubt // 2, *[0.0] * 6) for at in starts]
    low, high = date_bounds(changes, length, shortest)
    assert (low < starts).all() and (starts <= high).all()
    assert (np.append(low + 1, length) - np.append(0, high) >= shortest).all()
