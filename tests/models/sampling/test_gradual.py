"""Gradual transitions. Most fits here share one compiled program: two blocks of 60."""

import pickle
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import regimewatch as rw
from regimewatch.models.runtime import programs
from regimewatch.models.sampling import gradual, runner

DATES = pd.date_range("2015-01-01", periods=120, freq="MS")


def pair(length=0.01, jump=12.0, rho=0.0, seed=0):
    """The slope goes from 1 to 3 and the intercept from 0 to `jump`, around observation 60."""
    rng = np.random.default_rng(seed)
    x, errors = rng.normal(size=120), lfilter([1], [1, -rho], rng.normal(size=120))
    weight = expit(2 * np.log(9) / length * (np.arange(120) - 59.5))
    return pd.Series(x + weight * (jump + 2 * x) + errors, DATES), pd.Series(x, DATES)


def fit(y, x, **options):
    return rw.detect(y, x, **{"model": "regression", "blocks": 2, "method": "nuts", **options})


@pytest.fixture(scope="module")
def slow_change():
    return fit(*pair(length=20))


def test_a_slow_change_is_called_gradual_and_measured(slow_change):
    later = slow_change.regimes.iloc[1]
    assert slow_change.fit["transitions"] == ("gradual",)
    assert later.transition_low < 20 < later.transition_high < 26
    assert abs(slow_change.changepoints.position[0] - 60) <= 1
    assert slow_change.regimes.estimate.to_numpy() == pytest.approx([1, 3], abs=0.4)
    assert slow_change.regimes.intercept.to_numpy() == pytest.approx([0, 12], abs=0.6)
    assert "was gradual" in slow_change.notes[-1]


@pytest.mark.parametrize("jump", [12, 10_000])
def test_a_step_is_called_sudden_and_leaves_the_noise_alone(jump):
    result = fit(*pair(jump=jump))
    assert result.fit["transitions"] == ("sudden",)
    assert result.changepoints.date[0] == DATES[60]
    assert result.regimes.sigma.to_numpy() == pytest.approx([1, 1], abs=0.25)


def test_a_faint_change_gets_no_verdict():
    result = fit(*pair(length=6, jump=0.5))
    assert result.fit["transitions"] == ("unclear",)
    assert "cannot tell" in result.notes[-1]


def test_tracking_sees_the_exact_posterior(slow_change):
    exact = fit(*pair(length=20), method="exact")
    assert slow_change.changes == exact.changes
    assert slow_change.probability.equals(exact.probability)
    assert slow_change.boundaries[0].certainty == exact.boundaries[0].certainty


def test_diagnostics_and_draws_come_with_the_fit(slow_change):
    assert slow_change.converged
    assert slow_change.fit["r_hat"] < 1.02 and slow_change.fit["ess"] >= 400
    assert slow_change.fit["parameters"] == 9  # two lines with noise, a date, a sharpness, rho
    shapes = {name: values.shape for name, values in slow_change.draws.items()}
    by_regime = dict.fromkeys(["intercept", "slope", "sigma"], (4, 1000, 2))
    assert shapes == {"tau": (4, 1000, 1), "sharpness": (4, 1000, 1), "rho": (4, 1000), **by_regime}
    assert pickle.loads(pickle.dumps(slow_change)).regimes.equals(slow_change.regimes)


def test_a_seed_fixes_the_draws(slow_change):
    assert np.array_equal(fit(*pair(length=20)).draws["tau"], slow_change.draws["tau"])
    assert not np.array_equal(fit(*pair(length=20), seed=1).draws["tau"], slow_change.draws["tau"])


def test_persistent_errors_are_learned():
    result = fit(*pair(rho=0.7))
    assert result.regimes.persistence[0] == pytest.approx(0.7, abs=0.15)


def test_a_given_sharpness_break_and_least_length_hold():
    result = fit(*pair(), blocks=None, breaks=[DATES[50]], sharpness=2.0)
    assert result.changepoints.loc[0, ["earliest", "date", "latest"]].tolist() == [DATES[50]] * 3
    assert (result.draws["sharpness"] == 2).all() and "transitions" not in result.fit
    y, x = pair(length=10)
    assert fit(y[:90], x[:90], min_length=40).draws["tau"].max() <= 50


def test_correlation_of_levels_is_pearsons_between_the_sampled_dates():
    y, x = pair()
    result = fit(y, x, model="correlation", basis="levels", errors="independent")
    assert result.regimes.estimate.tolist() == pytest.approx([y[:60].corr(x), y[60:].corr(x)])


@pytest.mark.parametrize("case", ["perfect", "constant y", "constant x", "huge", "short"])
@pytest.mark.slow
def test_degenerate_data_gives_finite_regimes(case):
    y, x = pair()
    y, x = {
        "perfect": (x * np.repeat([1, 3], 60), x),
        "constant y": (0 * y + 5, x),
        "constant x": (y, 0 * x + 5),
        "huge": (1e12 * y + 1e15, 1e-9 * x),
        "short": (y[58:62], x[58:62]),
    }[case]
    result = fit(y, x)
    assert np.isfinite(result.regimes[["estimate_low", "estimate_high", "sigma"]]).all(axis=None)
    assert np.isfinite(result.fitted).all() and np.isfinite(result.fit["aic"])


def test_one_more_month_compiles_nothing_and_no_setting_changes(slow_change, monkeypatch):
    monkeypatch.delattr(programs, "_build")
    monkeypatch.setattr(programs, "DRAFT_MILLISECONDS", np.inf)  # whatever other tests have run
    settings = dict(jax.config.values)
    y, x = pair()
    assert fit(y[:-1], x[:-1]).converged
    assert dict(jax.config.values) == settings


@pytest.mark.slow
def test_a_failed_run_is_retried_and_then_the_exact_result_stands(monkeypatch):
    monkeypatch.setattr(runner, "LEAST_ESS", 10**6)
    result, exact = fit(*pair()), fit(*pair(), method="exact")
    assert not result.converged and result.fit["attempts"] == 2
    assert result.regimes.equals(exact.regimes) and not result.draws
    assert "did not converge" in result.notes[-1]


def test_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(gradual, "MOST_CELLS", 200)
    with pytest.raises(ValueError, match="120 observations in 2"):
        fit(*pair())


def test_a_new_process_loads_numpyro_late_and_runs_the_stored_program(slow_change):
    script = """
import pickle, sys, jax
settings = dict(jax.config.values)
from regimewatch.models.fitting import fit_many
job = pickle.load(sys.stdin.buffer)
assert "numpyro" not in sys.modules
print(fit_many([job])[0].fit["r_hat"])
assert all(jax.config.values[name] == value for name, value in settings.items())
"""
    job = pickle.dumps(slow_change.job)
    done = subprocess.run([sys.executable, "-c", script], input=job, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) == slow_change.fit["r_hat"]
