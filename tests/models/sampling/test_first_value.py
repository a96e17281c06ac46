"""The AR(1) posterior, from Python, the command line and a watch."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats
from scipy.signal import lfilter
from typer.testing import CliRunner

import regimewatch as rw
from regimewatch.cli.app import app


def series(first, seed=42, length=50, rho=0.5):
    shocks = np.random.default_rng(seed).normal(0, 1, length)
    return lfilter([1], [1, -rho], np.append(first, shocks[1:]))


@pytest.mark.parametrize(
    ("initial", "published"),
    [
        ("conditional", [[0.437, 0.063], [0.793, 0.084]]),
        ("stationary", [[0.880, 0.085], [1.316, 0.138]]),
    ],
)
def test_the_published_table(initial, published):
    table = rw.ar1_posterior(series(10), initial)
    assert table.converged and list(table.index) == ["rho", "sigma"]
    assert table[["mean", "sd"]].to_numpy() == pytest.approx(np.array(published), abs=0.01)


def test_an_intercept_agrees_with_quadrature():
    y = 40 + series(3, seed=1, length=30)
    grid = np.linspace(-0.99, 0.99, 100), np.linspace(0.4, 2.5, 60), np.linspace(30, 50, 200)
    rho, sigma, mean = np.meshgrid(*grid, indexing="ij", sparse=True)
    squares = sum((b - mean - rho * (a - mean)) ** 2 for a, b in pairwise(y))
    weight = np.exp(-squares / (2 * sigma**2) - sigma**2 / 20) / sigma**29
    weight *= stats.norm.pdf(y[0], mean, sigma / np.sqrt(1 - rho**2))
    weight *= stats.norm.pdf(mean, y.mean(), 10 * y.std())
    expected = [(weight * values).sum() / weight.sum() for values in (rho, sigma)]
    table = rw.ar1_posterior(y, "stationary", intercept=True)
    assert table["mean"].tolist() == pytest.approx(expected, abs=0.015)


def test_only_an_unusual_first_value_draws_a_statement():
    assert "first value is not typical" in repr(rw.ar1_posterior(series(10)))
    assert rw.ar1_posterior(series(0.3)).notes == ()


def test_large_units_change_nothing_but_sigma():
    small, large = (rw.ar1_posterior(scale * series(0.3))["mean"] for scale in (1, 1e6))
    assert (large / [1, 1e6]).tolist() == pytest.approx(small.tolist(), abs=0.01)


def test_values_across_a_gap_are_not_paired():
    y = series(0, length=3000, rho=0.6)
    y[2::3] = np.nan
    assert rw.ar1_posterior(y).loc["rho", "mean"] == pytest.approx(0.6, abs=0.05)


def test_the_plot_shows_both_posteriors():
    figure = rw.ar1_posterior(series(10)).plot()
    pyplot.close(figure)
    peaks = [line.get_xdata()[line.get_ydata().argmax()] for line in figure.axes[0].lines]
    assert peaks == pytest.approx([0.44, 0.93], abs=0.06)


@pytest.mark.parametrize("y", [[1, 2, 3], [4.0] * 20, 0.5 ** np.arange(20)])
def test_too_little_to_go_on_is_refused(y):
    with pytest.raises(ValueError, match="at least 3 pairs"):
        rw.ar1_posterior(y)


def test_an_unknown_assumption_is_refused():
    with pytest.raises(ValueError, match="conditional, stationary"):
        rw.ar1_posterior(series(0), "fixed")


def test_the_command_prints_both_and_saves_the_chart(tmp_path):
    file, chart = tmp_path / "y.csv", tmp_path / "y.png"
    pd.DataFrame({"y": series(10)}).to_csv(file, index=False)
    done = CliRunner().invoke(app, ["ar1", str(file), "--json", "--chart", str(chart)])
    answer = json.loads(done.stdout)
    assert answer["stationary"]["rho"]["mean"] == pytest.approx(0.88, abs=0.01)
    assert "disagree" in answer["notes"][-1] and chart.read_bytes().startswith(b"\x89PNG")


def test_an_ar1_fit_gives_each_regime_both_posteriors():
    y = np.append(series(10), 30 + series(0, seed=1, rho=-0.5))
    result = rw.detect(y, model="ar1", breaks=[50], method="nuts")
    first, second = result.regimes.itertuples()
    assert first.estimate < 0.5 and first.rho_stationary > 0.8
    assert second.rho_stationary == pytest.approx(second.estimate, abs=0.03)
    assert result.boundaries[0].after == second.estimate
    assert [note.split(":")[0] for note in result.notes] == ["In the regime from 0"]
    assert result.draws["rho"].shape == (4, 1000, 2) and result.fit["r_hat"] < 1.02
