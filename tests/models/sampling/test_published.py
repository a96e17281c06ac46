"""The published analyses, on their own data."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import regimewatch as rw
from tests.models.sampling.test_variational import enumerate_splits
from tests.support.docs import blocks, page, run_commands

ERAS = {"model": "correlation", "basis": "levels", "errors": "independent"}
ERAS |= {"blocks": 5, "min_length": 12, "method": "nuts"}


def cave(real_data, **options):
    rows = pd.read_csv(real_data / "published/cave.csv")
    return rw.detect(
        rows.C, rows.Temp, model="regression", errors="independent", method="nuts", **options
    )


@pytest.mark.slow
def test_cave_in_one_block(real_data):
    slope = cave(real_data, blocks=1).draws["slope"]
    assert slope.mean() == pytest.approx(-0.297, abs=0.01)
    assert slope.std() == pytest.approx(0.025, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("sharpness", [2, None])
def test_cave_in_three_blocks(real_data, sharpness):
    result = cave(real_data, blocks=3, sharpness=sharpness)
    assert result.changepoints.position.tolist() == pytest.approx([27.9, 54.7], abs=5)
    assert result.regimes.estimate.tolist() == pytest.approx([0.246, -0.246, -0.808], abs=0.15)
    assert result.fit["parameters"] == 11 and result.fit["aic"] <= 397
    assert result.converged and result.fit["r_hat"] < 1.02


@pytest.mark.slow
@pytest.mark.parametrize("sharpness", [2, None])
def test_seeds_agree_on_monthly_gold(real_data, sharpness):
    days = pd.read_csv(real_data / "published/gold_ir.csv", index_col=0, parse_dates=True)
    gold, rate = (values for _, values in days.resample("MS").mean().items())
    results = [rw.detect(rate, gold, **ERAS, sharpness=sharpness, seed=seed) for seed in range(3)]
    assert all(result.converged for result in results)
    assert np.ptp([result.changepoints.position for result in results], axis=0).max() <= 1
    assert min(result.regimes.observations.min() for result in results) >= 12


def test_the_blog_by_variational_inference(real_data):
    users = pd.read_csv(real_data / "published/blog_users.csv", encoding="cp932")
    result = rw.detect(users, model="poisson", blocks=2, method="variational")
    assert result.changepoints.position.tolist() == [35]
    assert result.regimes.estimate.tolist() == pytest.approx([20.9, 39.5], abs=0.05)
    assert np.diff(result.fit["elbo_trace"]).min() > -1e-9


@pytest.mark.parametrize("name", ["coal_disasters", "text_messages"])
def test_variational_inference_agrees_with_the_exact_posterior(real_data, name):
    counts = pd.read_csv(real_data / f"published/{name}.csv", header=None).iloc[:, -1]
    ours, exact = (
        rw.detect(counts, model="poisson", blocks=2, method=method)
        for method in ("variational", "exact")
    )
    dates = ["position", "earliest", "latest"]
    assert (ours.changepoints[dates] - exact.changepoints[dates]).abs().max(axis=None) <= 1
    log_evidence, rates = enumerate_splits(counts.to_numpy())
    assert ours.regimes.estimate.to_numpy() == pytest.approx(rates, rel=0.01)
    assert log_evidence - 0.2 < ours.fit["elbo"] < log_evidence


@pytest.mark.slow
def test_the_docs_page_runs_and_shows_both_differences(real_data, monkeypatch, capsys):
    monkeypatch.chdir(real_data / "published")
    _, published, best, _ = run_commands(page("published.md"))
    assert "log-likelihood -1097.1" in published and "log-likelihood -453.6" in best
    exec("\n".join(blocks(page("published.md"), "python")), {})
    pyplot.close("all")
    rates = list(map(float, capsys.readouterr().out.split()))
    assert rates == pytest.approx([22.8, 32.9, 20.9, 39.5], abs=0.05)
