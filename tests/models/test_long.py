"""Long series with many changes, for every model."""

import numpy as np
import pytest
from scipy.signal import lfilter

import regimewatch as rw
from regimewatch.models.simulate import market_pair

pytestmark = pytest.mark.slow

REGIMES, EACH = 30, 200
ODD = np.repeat(np.arange(REGIMES) % 2, EACH)
X, NOISE = np.random.default_rng(0).normal(size=(2, REGIMES * EACH))
COUNTS = np.random.default_rng(0).poisson(100 + 100 * ODD)
TURNING = np.where(ODD, X, -X) + NOISE
CASES = {
    "counts": ([COUNTS], {}),
    "poisson": ([COUNTS], {}),
    "level": ([3 * ODD + NOISE], {}),
    "ar1": ([np.where(ODD, lfilter([1], [1, -0.9], NOISE), NOISE)], {}),
    "volatility": ([(NOISE * (1 + 2 * ODD)).cumsum()], {}),
    "regression": ([TURNING, X], {}),
}


@pytest.mark.parametrize("model", CASES)
def test_every_change_of_a_long_series_is_listed(model):
    series, options = CASES[model]
    result = rw.detect(*series, model=model, **options)
    assert result.block_probability.sum() == pytest.approx(1)
    assert result.changepoints["position"].tolist() == pytest.approx(
        list(range(EACH, REGIMES * EACH, EACH)), abs=40
    )


def test_vague_dates_that_want_more_nodes_than_a_table_holds_are_no_refusal():
    moves = {day: 0.15 * (-1) ** k for k, day in enumerate(range(0, 15_600, 780))}
    result = rw.detect(*market_pair(0, 15_600, moves, start="1960-01-01"))
    assert result.block_probability.sum() == pytest.approx(1)
    assert len(result.changepoints) == pytest.approx(19, abs=4)


def test_a_thousand_changes_that_overstate_their_need_for_nodes_are_all_found():
    rng = np.random.default_rng(0)
    level = np.repeat(np.resize([500, 800], 1000), 100)
    result = rw.detect(rng.poisson(level * rng.lognormal(0, 0.05, len(level))))
    assert len(result.changepoints) == pytest.approx(999, abs=3)
