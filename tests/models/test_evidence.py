"""Each model's constant-time evidence against the density that it stands for."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln, logsumexp

from regimewatch.models.options import Options
from regimewatch.models.regimes import counts, model_for, poisson, regression
from regimewatch.models.simulate import Site, traffic
from regimewatch.models.traffic.kalman import LOG_LEVEL_RANGE
from regimewatch.tasks.prepare.jobs import prepare
from tests.models.enumeration import evidence_table

REGIMES = [(3, 9), (5, 40), (20, 60)]
RNG = np.random.default_rng(0)
X = RNG.normal(size=60)
Y = 0.5 * X + RNG.normal(size=60)


def tabulate(y, x=None, **options):
    job = prepare(y, x, Options(**options))
    model = model_for(job.options)
    inputs = model.inputs(job)
    return inputs, *evidence_table(model, inputs)[:2]


def student(y, design, ridge, scale):
    """The conjugate regression's marginal density, as one dense multivariate Student."""
    shape = scale * (np.eye(len(y)) + design @ design.T / ridge)
    return stats.multivariate_t(np.zeros(len(y)), shape, df=2).logpdf(y)


@pytest.mark.parametrize(("start", "end"), REGIMES)
def test_poisson_is_the_product_of_negative_binomial_predictions(start, end):
    y = np.random.default_rng(1).poisson(7, 60)
    _, table, _ = tabulate(y, model="poisson")
    own = y[start:end]
    shape, exposure = 1 + own.cumsum() - own, poisson.prior_exposure(y) + np.arange(len(own))
    expected = stats.nbinom(shape, exposure / (exposure + 1)).logpmf(own).sum()
    assert table[0, start, end] - gammaln(own + 1).sum() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("start", "end"), REGIMES)
def test_regression_is_a_student_density_of_the_whitened_series(start, end):
    inputs, table, variance = tabulate(Y, X, model="regression")
    prior = min((variance[:60].mean() / 2) ** 2, 1)
    for candidate, rho in enumerate(regression.PERSISTENCE[:3]):
        y, c, x = (
            v[start:end] - rho * v[start - 1 : end - 1] for v in (inputs.y, X * 0 + 1, inputs.x)
        )
        expected = student(y, np.c_[c, x], prior, prior)
        assert table[candidate, start, end] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("start", "end"), REGIMES)
def test_ar1_is_conditioned_on_the_regimes_first_value(start, end):
    inputs, table, _ = tabulate(Y, model="ar1")
    y, noise = inputs.y[start:end], np.mean(np.diff(inputs.y) ** 2) / 2 + 1e-8
    expected = stats.norm.logpdf(y[0]) + student(y[1:], np.c_[y[1:] * 0 + 1, y[:-1]], noise, noise)
    assert table[0, start, end] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("start", "end"), REGIMES)
def test_level_averages_a_flat_and_a_linear_regime(start, end):
    # A smooth curve has no outliers, and gets the priors of the whole series.
    inputs, table, weights = tabulate(np.sin(np.arange(60) / 25), model="level")
    assert (weights[:60] == 1).all()
    y, time = stats.zscore(inputs.y)[start:end], stats.zscore(inputs.x[start:end])
    one = np.ones((len(y), 1))
    both = [student(y, one, 1.0, 1.0), student(y, np.c_[one, time], 1.0, 1.0)]
    assert table[0, start, end] == pytest.approx(logsumexp(both) - np.log(2), abs=1e-6)


@pytest.mark.parametrize(("start", "end"), REGIMES)
def test_counts_is_a_normal_density_of_ar1_noise_on_a_random_walk(start, end):
    y = traffic(2, 64, {30: 1.5}, Site(persistence=0.5, spikes=0.05)).astype(float)
    y.iloc[[7, 25, 26, 27]] = np.nan
    _, table, cleaned = tabulate(y, model="counts")
    y, variance, ordinary, carried, walk = (
        getattr(cleaned, name)[start:end]
        for name in ("y", "variance", "ordinary", "carried", "walk")
    )
    rho, outlying = carried[1:], variance * (1 - ordinary)
    whitened = (y[1:] - rho * y[:-1]) / (1 - rho)
    noise = (variance * ordinary)[1:] * (1 - rho**2) + outlying[1:] + rho**2 * outlying[:-1]
    for candidate in (3, 5, 8):
        walked = variance[0] + np.cumsum(counts.WALKS[candidate] * walk[1:])
        covariance = np.minimum.outer(walked, walked) + np.diag(noise / (1 - rho) ** 2)
        expected = stats.multivariate_normal(np.full(len(rho), y[0]), covariance).logpdf(whitened)
        expected -= np.log(1 - rho).sum() + LOG_LEVEL_RANGE
        assert table[candidate, start, end] == pytest.approx(expected, abs=1e-8)
