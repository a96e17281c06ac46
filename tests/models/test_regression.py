"""Slopes under the errors that were fitted, and several regressors at once."""

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from benchmarks.markets import persistent_pair, three_regressors


@pytest.mark.parametrize("rho", [0.0, 0.8, 0.99])
def test_slope_intervals_hold_the_truth_nine_times_in_ten(rho):
    pairs = (persistent_pair(rng, rho, 120) for rng in np.random.default_rng(0).spawn(150))
    last = pd.concat([rw.detect(*pair, model="regression").regimes.tail(1) for pair in pairs])
    assert ((last["estimate_low"] <= 2) & (last["estimate_high"] >= 2)).mean() == pytest.approx(
        0.9, abs=0.06
    )
    assert last["persistence"].median() == pytest.approx(rho, abs=0.1)


def test_a_shared_drift_does_not_turn_the_slope_round_or_call_for_more_blocks():
    rng = np.random.default_rng(0)
    x = rng.normal(0.3, 1, 120).cumsum()
    y = rng.normal(0.7, 1, 120).cumsum() - x
    assert np.polyfit(x, y, 1)[0] > 0
    result = rw.detect(y, x, model="regression")
    assert result.regimes["estimate"].tolist() == pytest.approx([-1], abs=0.3)
    assert result.compare_blocks(3)["bic"].idxmin() == 1


def test_independent_errors_give_least_squares():
    y, x = persistent_pair(np.random.default_rng(1), 0.9, 120)
    found = rw.detect(y, x, model="regression", errors="independent", blocks=1).regimes
    assert [found["estimate"][0], found["intercept"][0]] == pytest.approx(np.polyfit(x, y, 1))


@pytest.mark.parametrize("basis", ["changes", "levels"])
@pytest.mark.parametrize("seed", range(5))
def test_of_three_regressors_the_one_that_moved_is_named(basis, seed):
    y, x, at, name = three_regressors(np.random.default_rng(seed), 2.5, 120)
    pair = (y.cumsum(), x.cumsum()) if basis == "changes" else (y, x)
    kinds = {"kinds": ["rate"] * 4} if basis == "changes" else {}
    result = rw.detect(*pair, model="regression", basis=basis, **kinds)
    assert result.changepoints["position"].tolist() == pytest.approx([at], abs=8)
    assert result.changepoints["aspect"].tolist() == ["slope"]
    assert np.diff(result.regimes[f"slope_{name}"]) == pytest.approx(2.5, abs=0.7)
    assert f"The slope of y on {name} rose" in result.summary()


@pytest.mark.parametrize("aspect", ["slope", "level", "noise"])
def test_a_line_can_turn_shift_or_blur(aspect):
    (x, noise), late = np.random.default_rng(0).normal(size=(2, 120)), np.arange(120) >= 60
    moved = {"slope": 3 * x, "level": 4, "noise": 5 * noise}[aspect]
    result = rw.detect(x + noise + late * moved, x, model="regression")
    assert result.changepoints["aspect"].tolist() == [aspect]


def test_an_option_that_does_nothing_is_said_to():
    y, x = persistent_pair(np.random.default_rng(1), 0.0, 120)
    notes = " ".join(rw.detect(y, x, model="regression", kinds=("rate", "rate"), seed=3).notes)
    assert "kinds is not used" in notes and "seed is not used" in notes
