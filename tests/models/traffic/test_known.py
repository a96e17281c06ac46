"""Holidays, monthly cycles and weekly patterns, and which decimals count as traffic."""

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.models.regimes import counts
from regimewatch.models.simulate import Site, traffic
from regimewatch.models.traffic.cadence import lay_out
from regimewatch.models.traffic.sparse import poisson_date
from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.prepare.jobs import prepare
from tests.support.nights import visits

SEEDS = range(5)
EASTERS = pd.to_datetime(["2022-04-17", "2023-04-09", "2024-03-31"])


def known(y, **options):
    return counts.inputs(prepare(y, None, Options(**options))).aside


@pytest.mark.parametrize("seed", SEEDS)
def test_an_ordinary_site_has_no_factors_whatever_its_steps(seed):
    found = known(traffic(seed, steps={200: 0.1, 500: 8}, site=Site(spikes=0.03, weekend=0.3)))
    assert found.new_patterns == [] and (found.factor == 1).all()


def test_a_moving_holiday_is_learnt_with_the_days_around_it():
    y = traffic(0, 900, start="2022-01-01", site=Site(noise=0.05, spikes=0))
    quiet = y.index.isin([day + pd.Timedelta(days=n) for day in EASTERS for n in range(-4, 5)])
    factor = known(y.mask(quiet, y // 2), countries="de").factor
    assert factor[quiet].mean() == pytest.approx(0.5, abs=0.05)
    assert factor[~quiet].min() > 0.8
    once = quiet & (y.index.year == 2024)
    assert known(y.mask(once, y // 2), countries="DE").factor[once].mean() > 0.95


def test_a_monthly_cycle_is_learnt():
    y = traffic(0, 400)
    cycle = np.where(y.index.day <= 5, 1.6, 1.0)
    factor = known((y * cycle).round()).factor
    assert factor[cycle > 1].mean() / factor[cycle == 1].mean() == pytest.approx(1.6, rel=0.07)


@pytest.mark.parametrize("share", [0, 0.3, 3])
@pytest.mark.parametrize("days", [320, 500])
def test_a_new_weekly_pattern_is_dated_by_its_first_unusual_day(share, days):
    y = traffic(2, days, site=Site(noise=0.06))
    changed = (y.index >= "2024-10-26") & (y.index.day_of_week >= 5)
    [at] = known(y.mask(changed, (y * share).round())).new_patterns
    assert y.index[at] == pd.Timestamp("2024-10-26")


def test_two_bad_weekends_are_no_new_pattern():
    y = traffic(1, 400)
    y.loc[["2024-10-26", "2024-10-27", "2024-11-02", "2024-11-03"]] = 0
    assert known(y).new_patterns == []


def test_hours_keep_their_place_in_the_week_when_the_clocks_go_back():
    index = pd.date_range("2025-10-06", "2025-11-09", freq="h", tz="Europe/Berlin")
    slots, cadence = lay_out(prepare(pd.Series(5, index), None, Options()))
    assert cadence.cycle == 168
    assert (slots % 168 == index.day_of_week * 24 + index.hour).all()


def test_sparse_counts_that_stop_are_dated_just_after_the_last():
    y = np.random.default_rng(0).poisson(0.3, 600) * (np.arange(600) < 400)
    earliest, at, latest = poisson_date(y.astype(float))
    assert 390 < earliest <= 400 <= at <= latest < 415


def test_decimals_are_traffic_if_they_have_a_cycle_or_a_metrics_name():
    def model(y, name="x"):
        return prepare(y.rename(name), None, Options()).options.model

    rng = np.random.default_rng(0)
    weekly = traffic(0, 200) * 1.37
    level = pd.Series(rng.normal(20, 1, 200), weekly.index)
    walk = pd.Series(100 + rng.normal(0, 1, 200).cumsum(), weekly.index)
    assert model(weekly) == model(level, "Average position") == "counts"
    assert "counts" not in (model(level), model(walk), model(weekly - 1500))


def test_the_calendars_countries_reach_each_watch_that_names_none(tmp_path):
    path = tmp_path / "regimewatch.toml"
    text = '[series.a]\nfiles = "a"\n[watch.a]\nseries = "a"\nmodel = "counts"\n'
    text += '[watch.b]\nseries = "a"\ncountries = ["JP"]\n[calendar]\ncountries = ["us", "DE-BY"]\n'
    path.write_text(text)
    watches = load_settings(path).watch
    assert [watches[name].options.countries for name in "ab"] == [("US", "DE-BY"), ("JP",)]
    path.write_text(text.replace('"us"', '"Narnia"'))
    with pytest.raises(SettingsError, match="No public holidays are known for 'NARNIA'"):
        load_settings(path)
    with pytest.raises(FitError, match="list of codes"):
        Options(countries=3)


def test_a_fall_that_seems_to_begin_on_a_holiday_is_dated_by_the_next_ordinary_day():
    y = visits((245, 1000), (30, 600))  # Labor Day is 2 September 2024
    assert rw.detect(y).changepoints["date"].tolist() == [pd.Timestamp("2024-09-02")]
    [change] = rw.detect(y, countries=["US"]).changes
    assert change.earliest <= 245 and change.at == 246


@pytest.mark.parametrize(("level", "last"), [(600, 150), (300, 464)])
def test_a_step_that_only_repeats_last_years_season_begins_no_regime(level, last):
    y = visits((100, 1000), (50, 600), (314, 1000), (40, level))
    assert rw.detect(y).changepoints["position"].iloc[-1] == last
