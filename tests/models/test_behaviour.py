"""What each default model must call a change, and what it must not."""

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from regimewatch.models.simulate import Site, market_pair, traffic

SEEDS = range(5)


def found(*series, **options):
    return rw.detect(*series, **options).changepoints["position"].tolist()


def thinned(y, share, seed):
    return pd.Series(np.random.default_rng(seed).binomial(y, share), y.index)


def christmas(y, seed):
    day = y.index.day_of_year
    return thinned(y, np.where((day >= 356) | (day <= 3), 0.45, 1.0), seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "site",
    [
        Site(level=0.2),
        Site(level=5e7),
        Site(weekend=0.05),
        Site(growth=1.0),
        Site(spikes=0.02, decay=0.6),
        Site(persistence=0.6),
    ],
    ids=["sparse", "huge", "weekdays only", "growing", "decaying spikes", "persistent"],
)
def test_a_site_that_does_not_change_has_one_regime(site, seed):
    assert found(traffic(seed, site=site)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_step_is_found_at_any_level(seed):
    assert found(traffic(seed, steps={400: 0.6}, site=Site(level=5e7))) == pytest.approx(
        [400], abs=3
    )
    assert found(traffic(seed, steps={400: 5}, site=Site(level=0.2))) == pytest.approx(
        [400], abs=25
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("days", [760, 1460])
def test_a_dip_every_christmas_is_no_news_but_a_step_is(seed, days):
    assert found(christmas(traffic(seed, days, start="2021-03-01"), seed)) == []
    stepped = traffic(seed, days, {500: 0.6}, start="2021-03-01")
    assert found(christmas(stepped, seed)) == pytest.approx([500], abs=7)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_missing_day_is_not_a_zero(seed):
    y = traffic(seed)
    kept = np.random.default_rng(seed).random(len(y)) > 0.2
    kept[300:345] = False
    assert found(y[kept]) == found(y.where(kept)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_noisy_era_is_no_change(seed):
    y = traffic(seed, site=Site(noise=0.06))
    y.iloc[250:400] = traffic(seed + 10, site=Site(noise=0.3)).iloc[250:400]
    assert found(y) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_the_start_of_tracking_is_the_only_change_after_leading_zeros(seed):
    y = traffic(seed, site=Site(growth=0.4))
    y.iloc[:300] = 0
    result = rw.detect(y)
    assert result.changepoints["position"].tolist() == [300]
    assert result.regimes["estimate"][0] == 0


@pytest.mark.parametrize(("period", "days"), [("W", 700), ("MS", 2922), ("YS", 10_958)])
def test_weekly_monthly_and_yearly_counts(period, days):
    y = traffic(0, days, {days * 3 // 5: 0.5}, start="2001-01-01")[:-1].resample(period).sum()[:-1]
    assert found(y) == pytest.approx([len(y) * 3 / 5], abs=1.7)


def test_the_last_two_days_are_no_change_but_three_can_be():
    y = traffic(0)
    assert found(y.where(y.index < y.index[-2], y // 10)) == []
    assert found(y.where(y.index < y.index[-3], y // 10)) == [727]
    assert found(y.where(y.index < y.index[-4], y * 5)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_correlation_ignores_volatility_and_stale_quotes(seed):
    price, rate = market_pair(seed, 730, {0: -0.5})
    moves = rate.diff().fillna(0)
    moves.iloc[400:] *= 5
    moves.iloc[:200:3] = 0
    assert found(price, moves.cumsum(), kinds=("price", "rate")) == []


@pytest.mark.slow
def test_p_values_on_levels_allow_for_persistence():
    pairs = [market_pair(seed, 120, rough=False) for seed in range(60)]

    def significant(errors):
        fits = [rw.detect(*pair, basis="levels", errors=errors, blocks=1) for pair in pairs]
        return np.mean([fit.regimes["p_value"][0] < 0.05 for fit in fits])

    assert significant("ar1") < 0.15 < 0.5 < significant("independent")


@pytest.mark.parametrize("seed", SEEDS)
def test_regression_finds_a_new_slope_in_the_datas_units(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(50, 10, 120)
    result = rw.detect(
        np.where(np.arange(120) < 70, 3, -2) * (x - 50) + rng.normal(0, 4, 120),
        x,
        model="regression",
    )
    assert result.changepoints["position"].tolist() == pytest.approx([70], abs=2)
    assert result.regimes["estimate"].tolist() == pytest.approx([3, -2], abs=0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_level_sees_through_outliers_and_trends(seed):
    y = np.random.default_rng(seed).normal(size=120) + 0.1 * np.arange(120)
    y[[20, 21, 90]] += [40, 35, -1e6]
    assert found(y) == []
    assert found(y + 6 * (np.arange(120) >= 60)) == pytest.approx([60], abs=1)


def test_level_finds_a_small_step_beside_a_huge_one():
    y = np.random.default_rng(0).normal(size=120) + np.repeat([0, 1000, 1004], 40)
    assert found(y) == pytest.approx([40, 80], abs=1)


def test_ar1_finds_a_change_of_persistence():
    y = np.random.default_rng(0).normal(size=700)
    for t in range(1, 700):
        y[t] += (0.9 if t >= 350 else 0.0) * y[t - 1]
    result = rw.detect(y, model="ar1")
    assert result.changepoints["position"].tolist() == pytest.approx([350], abs=15)
    assert result.regimes["estimate"].tolist() == pytest.approx([0, 0.9], abs=0.1)
