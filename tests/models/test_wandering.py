"""Series that wander: their kinds, their volatility, and what `level` may claim of them."""

import numpy as np
import pytest
from scipy.signal import lfilter

import regimewatch as rw
from benchmarks.markets import NOISES
from regimewatch.models.changes import guess_kind
from regimewatch.models.options import Options
from regimewatch.models.simulate import market_pair
from regimewatch.tasks.prepare.jobs import prepare

LENGTH = 120


def noises(name, count=40):
    return [NOISES[name](rng, LENGTH) for rng in np.random.default_rng(1).spawn(count)]


@pytest.mark.parametrize("name", NOISES)
def test_a_price_gets_volatility_and_a_steady_one_no_change(name):
    fits = [rw.detect(100 * np.exp(0.01 * steps.cumsum())) for steps in noises(name)]
    assert np.mean([fit.model == "volatility" and not fit.boundaries for fit in fits]) >= 0.85


@pytest.mark.parametrize(("length", "persistence"), [(120, 0.7), (200, 0.8), (1000, 0.95)])
def test_persistent_noise_around_a_level_that_steps_is_no_price(length, persistence):
    noise = lfilter([1], [1, -persistence], np.random.default_rng(2).normal(size=(50, length)))
    step = np.repeat([0, 3 / np.sqrt(1 - persistence**2)], length // 2)
    assert (
        np.mean([prepare(y + step, None, Options()).options.model == "level" for y in noise]) > 0.7
    )


def test_a_price_in_whole_numbers_is_no_traffic():
    price = market_pair(0, LENGTH)[0].round()
    assert rw.detect(price).model == rw.detect(price.to_numpy()).model == "volatility"


def test_volatility_is_the_spread_of_returns_whatever_one_crash_does():
    returns = noises("normal")[0] * np.repeat([0.03, 0.008], 60)
    returns[100] = -0.2
    result = rw.detect(100 * np.exp(returns.cumsum()), model="volatility")
    assert result.changepoints["position"].tolist() == pytest.approx([60], abs=8)
    assert result.changepoints["aspect"].tolist() == ["noise"]
    assert result.regimes["estimate"].tolist() == pytest.approx([0.03, 0.008], rel=0.35)
    assert "The volatility of y fell" in result.summary()


def test_frequent_changes_of_volatility_are_not_taken_for_bursts():
    steps = np.random.default_rng(0).normal(size=1000) * np.repeat([1, 3, 1, 3, 1], 200)
    found = rw.detect(steps.cumsum(), model="volatility").changepoints["position"]
    assert found.tolist() == pytest.approx([200, 400, 600, 800], abs=15)


def test_under_level_a_walks_bends_only_describe():
    fits = [rw.detect(steps.cumsum(), model="level") for steps in noises("normal")]
    bent = [fit for fit in fits if fit.boundaries]
    assert len(bent) > 20
    assert sum(bool(fit.changes) for fit in fits) <= 1
    assert "only describe" in bent[0].summary()
    assert bent[0].probability.sum() < 0.5


@pytest.mark.parametrize("change", [np.eye(LENGTH)[60] * 40, np.repeat([0, 2], 60)])
def test_under_level_a_jump_or_a_new_drift_in_a_walk_is_a_change(change):
    result = rw.detect((noises("normal")[0] + change).cumsum(), model="level")
    assert [each.at for each in result.changes] == pytest.approx([60], abs=8)


@pytest.mark.parametrize("name", NOISES)
def test_no_kind_of_noise_passes_for_a_change_or_hides_a_step(name):
    assert np.mean([not rw.detect(y).boundaries for y in noises(name)]) >= 0.9
    stepped = [rw.detect(y + np.repeat([0, 5], 60)).changepoints["position"] for y in noises(name)]
    assert np.mean([found.between(57, 63).any() for found in stepped]) >= 0.9


def test_yields_prices_and_returns_are_told_apart():
    price, rate = (each.to_numpy() for each in market_pair(0, 2000, rough=False))
    growing = 2 * np.exp(np.linspace(0, 2, 2000)) * price / price.max()
    assert guess_kind("y", price)[0] == guess_kind("y", growing)[0] == "price"
    assert guess_kind("Close", growing.round(2))[0] == "price"
    assert guess_kind("y", (rate - rate.min() + 0.3).round(2))[0] == "rate"
    assert guess_kind("y", rate - rate.min() + 0.3)[0] == "rate"
    assert guess_kind("y", 100 * (rate - rate.min()) + 1)[0] == "rate"
    assert guess_kind("y", np.diff(np.log(price)))[0] == "change"


def test_returns_are_not_differenced_again():
    price, rate = market_pair(0, LENGTH, {0: -0.6})
    of_levels = rw.detect(price, rate).regimes["estimate"][0]
    assert rw.detect(np.log(price).diff(), rate.diff()).regimes["estimate"][0] == pytest.approx(
        of_levels, abs=0.02
    )


@pytest.mark.parametrize("day", ["MON", "WED", "FRI", "SUN"])
@pytest.mark.parametrize("dated_by", ["left", "right"])
def test_weeks_are_aligned_whichever_end_dates_them(day, dated_by):
    price, rate = market_pair(0, 1500, {0: -0.7})
    if (day, dated_by) == ("FRI", "left"):
        day, dated_by = "SAT", "right"  # a Friday always ends its week
    weeks = {"rule": f"W-{day}", "label": dated_by, "closed": dated_by}
    job = prepare(price, rate.resample(**weeks).mean(), Options())
    assert job.y == pytest.approx(price.resample(**weeks).mean().to_numpy())
