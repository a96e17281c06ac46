"""Gradual transitions in traffic, with its weekly cycle and spikes."""

import numpy as np
import pytest
from scipy.special import expit

import regimewatch as rw
from regimewatch.models import simulate


def fit(length):
    """A site whose traffic triples around day 60."""
    visits = simulate.traffic(3, 120, site=simulate.Site(noise=0.08))
    visits.iloc[20] *= 5
    visits = (visits * 3 ** expit(2 * np.log(9) / length * (np.arange(120) - 59.5))).round()
    return visits, rw.detect(visits, blocks=2, method="nuts")


def test_a_ramp_is_gradual_and_its_level_is_followed():
    _, result = fit(20)
    later, change = result.regimes.iloc[1], result.boundaries[0]
    assert result.fit["transitions"] == ("gradual",)
    assert later.transition_length == pytest.approx(20, abs=6)
    assert change.right / change.left == pytest.approx(3, rel=0.25)
    assert result.fitted[[20, 60, 110]] == pytest.approx([1000, 1780, 3000], rel=0.12)


def test_a_step_is_sudden_and_estimates_stay_mean_counts():
    visits, result = fit(0.01)
    assert result.fit["transitions"] == ("sudden",)
    assert result.regimes.estimate.tolist() == pytest.approx(
        [visits[:60].mean(), visits[60:].mean()], rel=0.01
    )


def test_no_traffic_at_all_is_no_crash():
    result = rw.detect(np.zeros(60), blocks=2, method="nuts")
    assert result.regimes.estimate.tolist() == [0, 0]
    assert result.fitted == pytest.approx(0)
