import numpy as np
import pandas as pd
import pytest

import regimewatch as rw

DAYS = pd.date_range("2025-01-06", periods=240)
AFTER = np.arange(len(DAYS)) >= 200


def pair(trials, rate, seed=0):
    """With weekdays in both parts, and extra dispersion."""
    rng, weekend = np.random.default_rng(seed), DAYS.day_of_week > 4
    x = rng.poisson(trials * np.where(weekend, 0.6, 1) * rng.lognormal(0, 0.15, len(DAYS)))
    y = rng.binomial(x, rate * np.where(weekend, 0.8, 1) * rng.lognormal(0, 0.06, len(DAYS)))
    return pd.Series(y, DAYS, name="orders"), pd.Series(x, DAYS, name="sessions")


@pytest.mark.parametrize("trials", [500, 50_000])
def test_a_fall_of_the_rate_is_dated_and_sized_and_costed(trials):
    y, x = pair(trials, np.where(AFTER, 0.03, 0.06))
    result = rw.detect(y, x, model="ratio")
    [change], (first, second) = result.changes, result.regimes.itertuples()
    assert abs(change.at - 200) <= 2
    assert first.estimate == pytest.approx(y[: change.at].sum() / x[: change.at].sum())
    assert second.estimate_low < second.estimate < second.estimate_high < first.estimate_low
    [incident] = result.incidents.itertuples()
    before, after = (y[part].sum() / x[part].sum() for part in (DAYS[172:200], DAYS[200:228]))
    assert incident.size == pytest.approx(after / before - 1, abs=0.04)
    assert incident.lost == pytest.approx(before * x[AFTER].sum() - y[AFTER].sum(), rel=0.25)
    assert "orders out of sessions fell" in result.summary() and "% to " in result.summary()


@pytest.mark.parametrize("trials", [100, 3000])
@pytest.mark.parametrize("factor", [0.02, 0.1, 0.5, 5])
def test_a_change_in_the_trials_alone_is_none_in_the_ratio(trials, factor):
    for seed in range(3):
        result = rw.detect(*pair(trials * np.where(AFTER, factor, 1), 0.05, seed), model="ratio")
        assert not result.changes and result.incidents.empty


def test_a_long_series_has_each_of_its_many_changes_and_none_of_the_trials():
    rng, days = np.random.default_rng(0), pd.date_range("2018-01-01", periods=2400)
    rates = np.tile([0.06, 0.03, 0.05, 0.09], 6)
    growth = np.geomspace(1000, 20_000, len(days)) * np.where(days.day_of_week > 4, 0.6, 1)
    campaigns = np.tile([1, 2.5, 1, 0.5], 4).repeat(150)
    x = rng.poisson(np.roll(campaigns, 25) * growth * rng.lognormal(0, 0.15, len(days)))
    y = rng.binomial(x, rates.repeat(100) * rng.lognormal(0, 0.06, len(days)))
    result = rw.detect(pd.Series(y, days), pd.Series(x, days), model="ratio")
    assert [change.at for change in result.changes] == pytest.approx(range(100, 2400, 100), abs=2)
    seen = y.reshape(-1, 100).sum(axis=1) / x.reshape(-1, 100).sum(axis=1)
    assert result.regimes["estimate"].tolist() == pytest.approx(seen.tolist(), rel=0.03)


def swinging():
    """Impressions that come and go for days at a time, and clicks that take no notice."""
    rng = np.random.default_rng(0)
    shown = rng.poisson(20_000 * rng.lognormal(0, 0.25, len(DAYS) // 4).repeat(4))
    return pd.Series(rng.poisson(150, len(DAYS)), DAYS), pd.Series(shown, DAYS)


def test_swings_in_the_trials_do_not_delay_a_fall_nor_raise_one():
    y, x = (each[:207] for each in swinging())
    x.iloc[186:], kept = 20_000, np.where(AFTER[:207], 2, 1)
    told = rw.replay(y // kept, x, start=DAYS[199], model="ratio")
    assert told["raised_on"].tolist() == [DAYS[202]]
    assert told["message"][0].startswith("y out of x fell ")
    assert "y out of x fell" in rw.detect(y[:203] // kept[:203], x, model="ratio").summary()
    assert rw.replay(y // kept, x // kept, start=DAYS[199], model="ratio").empty


def test_a_lasting_move_of_the_trials_alone_changes_the_ratio():
    y, x = swinging()
    change = rw.detect(y, x * np.where(AFTER, 2.5, 1), model="ratio").changes[-1]
    assert abs(change.at - 200) <= 2 and change.right < 0.6 * change.left


def test_days_without_trials_are_left_out_and_raise_no_alert():
    y, x = pair(np.where(AFTER & (DAYS[205] > DAYS), 0, 3000), 0.05)
    assert rw.detect(y, x, model="ratio").regimes["observations"].tolist() == [235]
    assert rw.replay(y[:212], x[:212], start=DAYS[198], model="ratio").empty


def test_both_parts_are_summed_when_periods_combine():
    y, x = pair(3000, 0.05)
    weekly = y[:238].resample("W-MON", label="left", closed="left").sum()
    [estimate] = rw.detect(weekly, x, model="ratio").regimes["estimate"]
    assert estimate == pytest.approx(y[:238].sum() / x[:238].sum(), rel=0.005)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda y, x: (x, y), "successes first"),
        (lambda y, x: (-y, x), "needs counts"),
        (lambda y, x: (y, None), "second series"),
        (lambda y, x: (0 * y, 0 * x), "above 0"),
    ],
)
def test_what_is_no_ratio_is_refused(edit, message):
    with pytest.raises(ValueError, match=message):
        rw.detect(*edit(*pair(3000, 0.05)), model="ratio")


def test_the_real_fall_in_conversion_is_found(real_data):
    file = real_data.parent / "cases" / "conversion_falls.csv"
    y, x = (rw.read_series(file, name) for name in ("Key events", "Sessions"))
    [change] = rw.detect(y, x, model="ratio").changes
    assert y.index[change.at] == pd.Timestamp("2019-10-10")
    assert change.right / change.left == pytest.approx(0.6, abs=0.02)
