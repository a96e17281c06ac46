import json
import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import regimewatch as rw
from benchmarks import cost, cost_trials
from regimewatch.cli.app import app
from regimewatch.tasks.present.costs import loss_words

DAYS = pd.date_range("2023-01-02", periods=800)
AT = DAYS[-28]
USUAL = pd.Series(np.where(DAYS.day_of_week < 5, 1000.0, 400.0), DAYS)


def halved(rates, seed=0):
    """The series, and its true loss."""
    whole = pd.Series(np.random.default_rng(seed).poisson(rates), rates.index, name="visits")
    y = whole.where(whole.index < AT, whole // 2)
    return y, (whole - y).sum()


def test_the_loss_is_expected_less_observed_with_weekdays():
    y, truth = halved(USUAL)
    found = rw.impact(y, AT)
    assert found.expected.to_numpy() == pytest.approx(USUAL[AT:].to_numpy(), rel=0.04)
    assert found.lost == pytest.approx((found.expected - y[AT:]).sum())
    assert 0.9 * truth < found.lost_low < truth < found.lost_high < 1.1 * truth
    assert re.fullmatch(
        r"About 11,\d00 visits lost .* 5[01]% of what was expected.", found.summary()
    )


def test_what_follows_the_date_has_no_part_in_what_was_expected():
    y, _ = halved(USUAL)
    other = y.where(y.index < AT, 5 * y)
    assert rw.impact(other, AT).expected.equals(rw.impact(y, AT).expected)
    assert "gained" in rw.impact(other, AT).summary()


def test_last_years_season_is_expected_again():
    y, truth = halved(USUAL * np.where(DAYS.month == 2, 1, np.where(DAYS.month == 3, 2, 1)))
    found = rw.impact(y, AT)
    assert found.lost == pytest.approx(truth, rel=0.15)
    assert found.expected.iloc[-7:].sum() > 1.4 * found.expected.iloc[:7].sum()


def test_controls_tell_a_shared_move_from_the_loss():
    rng = np.random.default_rng(1)
    market = USUAL * np.exp(rng.normal(0, 0.04, len(DAYS)).cumsum() - 0.6 * (DAYS >= AT))
    y, truth = halved(market)
    controls = pd.DataFrame({"like": rng.poisson(3 * market), "unlike": rng.poisson(USUAL)}, DAYS)
    alone, guided = rw.impact(y, AT), rw.impact(y, AT, controls=controls)
    assert abs(guided.lost / truth - 1) < 0.06 < abs(alone.lost / truth - 1)
    assert guided.lost_high - guided.lost_low < (alone.lost_high - alone.lost_low) / 2
    with pytest.warns(UserWarning, match="No control"):
        assert rw.impact(y, AT, controls=controls.iloc[:50]).lost == alone.lost


def test_missing_days_and_days_after_the_end_cost_nothing():
    y, _ = halved(USUAL)
    week = rw.impact(y.drop(DAYS[-60:-50]).mask(lambda y: y.index == AT), AT, end=DAYS[-22])
    assert len(week.expected) == 7
    assert week.lost == pytest.approx(USUAL[DAYS[-27] : DAYS[-22]].sum() / 2, rel=0.06)


@pytest.mark.parametrize("step", ["h", "W", "MS", "YS", None])
@pytest.mark.parametrize(("level", "length"), [(50, 6), (50, 200), (-3, 60), (0.01, 60)])
def test_any_spacing_and_any_unit_give_the_plain_answer(step, level, length):
    index = pd.date_range("2001-01-01", periods=length, freq=step) if step else range(length)
    y = pd.Series(level * np.r_[np.ones(length - 2), 0.5, 0.5], index)
    found = rw.impact(y, y.index[-2])
    assert found.lost == pytest.approx(level, rel=0.02)
    assert found.lost_low <= found.lost <= found.lost_high


@pytest.mark.parametrize("rate", [0.3, 5, 500])
def test_the_interval_holds_counting_noise(rate):
    cases = (halved(USUAL.iloc[-200:] * rate / 1000, seed) for seed in range(50))
    held = [(found := rw.impact(y, AT)).lost_low <= lost <= found.lost_high for y, lost in cases]
    assert np.mean(held) >= 0.84


@pytest.mark.parametrize(
    ("y", "at", "message"),
    [
        (USUAL, DAYS[2], "needs 4 periods"),
        (USUAL, "2030-01-01", "after the last date"),
        (USUAL.mask(DAYS < AT), AT, "needs 4 values"),
        (pd.concat([USUAL, USUAL]), AT, "several values"),
        (USUAL.to_frame(), AT, "one series"),
        (USUAL.astype(str) + "x", AT, "must hold numbers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(y, at, message):
    with pytest.raises(ValueError, match=message):
        rw.impact(y, at)


def test_losses_are_rounded_to_what_is_known():
    assert loss_words(39_210, 33_400, 44_650, "sessions", so_far=True) == (
        "About 39,000 sessions lost so far (33,000 to 45,000)"
    )
    assert (
        loss_words(40, -900, 5000, "views")
        == "Perhaps no views lost (from 1,000 gained to 5,000 lost)"
    )
    assert loss_words(-120, -400, 95) == "About 120 gained (from 100 lost to 400 gained)"


def test_the_command_takes_controls_from_columns(tmp_path):
    y, truth = halved(USUAL)
    pd.DataFrame({"visits": y, "other": USUAL}).rename_axis("date").to_csv(tmp_path / "a.csv")
    line = ["impact", f"{tmp_path}/a.csv", "--at", f"{AT:%F}", "--controls", "other", "--json"]
    found = json.loads(CliRunner().invoke(app, line).stdout)
    assert (
        found["lost"] == pytest.approx(truth, rel=0.05) and found["days"][0]["date"] == f"{AT:%F}"
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:No control")
def test_real_halvings_are_costed_better_than_by_weekday_medians(real_data):
    rng, tables = np.random.default_rng(1), cost_trials.panels(real_data).values()
    rows = [cost.scores(cost_trials.halvings(rng, table, 50, 1)) for table in tables]
    found = cost.summary(pd.concat(rows))
    assert found["alone"] < found["plain"] and found["controls"] < 0.8 * found["plain"]
    assert 0.85 <= found["held alone"] <= 0.95 and 0.85 <= found["held controls"] <= 0.95


def test_controls_without_a_time_zone_are_on_the_series_own_clock():
    days = pd.date_range("2025-01-06", periods=70)
    other = pd.Series(np.random.default_rng(0).lognormal(6, 0.3, len(days)), days)
    y = 2 * other * np.where(days < days[63], 1, 0.5)
    zoned = rw.impact(y.tz_localize("US/Eastern"), days[63], controls=other)
    assert zoned.lost == pytest.approx(rw.impact(y, days[63], controls=other).lost)
