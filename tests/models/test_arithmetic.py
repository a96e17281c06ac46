"""The functions that vectorize, against NumPy's and SciPy's."""

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

from regimewatch.models.numerics import arithmetic, windows

RNG = np.random.default_rng(0)


def compute(function, *arguments):
    with jax.enable_x64(True):
        return np.asarray(jax.jit(function)(*arguments))


def test_log_is_exact_over_the_whole_range():
    x = np.r_[10 ** RNG.uniform(-307, 308, 2000), 1 + RNG.normal(0, 1e-9, 50), 0.5**0.5, 1, 2]
    assert compute(arithmetic.unchecked_log, x) == pytest.approx(np.log(x), rel=1e-15, abs=0)


def test_log_gamma_is_exact_for_any_count():
    x = np.r_[np.arange(1, 200) / 2, 10 ** RNG.uniform(0, 30, 2000)]
    assert compute(arithmetic.log_gamma, x) == pytest.approx(gammaln(x), rel=1e-14, abs=1e-12)


def test_log_add_takes_minus_infinity():
    a, b = RNG.choice([-np.inf, -1e9, -800.0, -1.0, 0.0, 0.3, 900.0], (2, 500))
    assert compute(arithmetic.log_add, a, b) == pytest.approx(np.logaddexp(a, b), abs=1e-14)


def test_a_share_is_exact_down_to_nothing():
    logs = np.r_[-(10 ** RNG.uniform(-12, 2.8, 2000)), 0, -750, -1e300, -np.inf]
    assert compute(arithmetic.share_of, logs) == pytest.approx(np.exp(logs), rel=2e-13, abs=0)


@pytest.mark.parametrize("half", [0, 1, 2, 6, 7, 13])
def test_a_running_median_passes_over_missing_values(half):
    values = np.where(
        RNG.random(300) < np.linspace(0, 1.2, 300), np.nan, RNG.integers(20, size=300)
    )
    expected = pd.Series(values).rolling(2 * half + 1, min_periods=1, center=True).median()
    found = compute(lambda own: windows.running_median(own, half), values)
    np.testing.assert_array_equal(found, expected)
