"""`detect` and `detect_many` as users call them: options, odd input and refusals."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regimewatch as rw
from regimewatch.models.simulate import market_pair, traffic

STEP = traffic(0, 120, {70: 2.5})
SINGLE = ("counts", "poisson", "level", "ar1", "volatility")
PAIRED = (
    {"model": "correlation"},
    {"basis": "levels"},
    {"model": "regression"},
    {"model": "regression", "basis": "changes"},
)
PUBLISHED_DATES = ["2011-01-01", "2012-03-19", "2014-11-26", "2021-03-30", "2024-03-08"]


def assert_whole(result, length):
    assert result.regimes["observations"].sum() == length
    numbers = result.regimes.drop(columns=["start_date", "end_date"])
    assert np.isfinite(numbers.to_numpy(float)).all() and np.isfinite(result.fitted).all()
    assert (numbers["estimate_low"] <= numbers["estimate"] + 1e-9).all()
    assert (numbers["estimate"] <= numbers["estimate_high"] + 1e-9).all()
    assert result.probability.between(0, 1).all()
    assert result.block_probability.sum() == pytest.approx(1)
    assert np.isfinite([result.fit[name] for name in ("log_likelihood", "aic", "bic")]).all()
    changes = result.changepoints
    assert ((changes["earliest"] <= changes["date"]) & (changes["date"] <= changes["latest"])).all()


def test_the_model_follows_the_data():
    assert rw.detect(STEP).model == "counts"
    assert rw.detect(STEP - 2000).model == "level"
    assert rw.detect(*market_pair(0, 120)).model == "correlation"


def test_a_result_tells_one_story():
    result = rw.detect(STEP)
    assert_whole(result, 120)
    (change,) = result.changepoints.itertuples()
    assert (change.position, change.date) == (70, STEP.index[70])
    assert change.probability > 0.9
    assert result.regimes["end_date"].tolist() == [STEP.index[69], STEP.index[-1]]
    assert result.regimes["estimate"].tolist() == pytest.approx(
        [STEP[:70].mean(), STEP[70:].mean()]
    )
    assert result.block_probability.idxmax() == 2


def test_position_is_the_row_of_the_input_whatever_is_missing_or_out_of_order():
    holed = STEP.astype(float)
    holed.iloc[[0, 10, 11, 70]] = np.nan
    assert rw.detect(holed).changepoints["position"].tolist() == [71]
    assert rw.detect(holed.to_numpy()).changepoints["position"].tolist() == [71]
    backwards = rw.detect(STEP[::-1]).changepoints
    assert backwards[["position", "date"]].values.tolist() == [[49, STEP.index[70]]]


def test_forced_boundaries_take_their_probability_from_the_free_posterior():
    result = rw.detect(STEP, breaks=[30, STEP.index[70]])
    assert result.changepoints["position"].tolist() == [30, 70]
    assert result.changepoints["probability"].round(1).tolist() == [0, 1]
    assert [change.at for change in result.changes] == [70]
    assert len(rw.detect(STEP, blocks=4).regimes) == 4
    assert len(rw.detect(STEP, blocks=1).regimes) == len(rw.detect(STEP, breaks=[]).regimes) == 1


def test_min_length_binds_every_regime():
    result = rw.detect(STEP, model="poisson", min_length=25)
    assert len(result.regimes) > 1 and result.regimes["observations"].min() >= 25


def test_a_slower_series_sets_the_frequency():
    price, rate = market_pair(1, 1500)
    monthly = rate.resample("MS").first()
    result = rw.detect(price, monthly, basis="levels")
    assert result.probability.index.equals(monthly.index)
    assert result.job.y == pytest.approx(price.resample("MS").mean().to_numpy())
    assert any("monthly means" in note for note in result.notes)


def test_calendars_are_joined_before_differencing():
    price, rate = market_pair(2, 120, {0: -0.6})
    price, rate = price.drop(price.index[[5, 40]]), rate.drop(rate.index[[6, 90]])
    result = rw.detect(price, rate, kinds=("price", "rate"), blocks=1)
    joined = pd.concat([np.log(price), rate], axis=1, join="inner").diff()
    assert result.regimes["estimate"][0] == pytest.approx(joined.corr().iloc[0, 1])


def test_an_unset_kind_is_chosen_and_said():
    price, rate = market_pair(3, 120)
    notes = " ".join(rw.detect(price, rate - 5).notes)
    assert "price is always positive" in notes and "rate is not always positive" in notes


def test_many_series_of_unequal_length_give_what_each_gives_alone():
    frame = pd.DataFrame({"a": STEP, "b": traffic(1, 90), "c": traffic(2, 40, {20: 0.3})})
    for name, result in rw.detect_many(frame, model="counts").items():
        pd.testing.assert_frame_equal(result.regimes, rw.detect(frame[name]).regimes)


@pytest.mark.parametrize("model", SINGLE)
@pytest.mark.parametrize("y", [[0] * 60, [7] * 60, [5e7] * 60, [3], [3, 4], [0, 1, 0]], ids=str)
def test_a_constant_or_tiny_series_is_one_regime(model, y):
    result = rw.detect(y, model=model)
    assert_whole(result, len(y))
    assert len(result.regimes) == 1


@pytest.mark.parametrize("options", PAIRED, ids=str)
def test_a_constant_identical_or_tiny_pair_is_one_regime(options):
    walk = 100 + np.random.default_rng(0).normal(size=100).cumsum()
    flat, line = np.full(100, 2.0), np.linspace(-1, 5, 100)
    for y, x in [
        (walk, flat),
        (flat, walk),
        (flat, flat),
        (walk, walk),
        (line, -line),
        (walk[:3], line[:3]),
    ]:
        result = rw.detect(y, x, **options)
        assert_whole(result, len(y))
        assert len(result.regimes) == 1


@settings(max_examples=60)
@given(
    y=st.lists(st.sampled_from([0, 0, 1, 2, 5, 1000, 5e7, np.nan]), min_size=1, max_size=100),
    model=st.sampled_from(SINGLE),
)
def test_wild_input_gives_a_whole_result(y, model):
    y = [*y, 1]
    assert_whole(rw.detect(y, model=model), int(np.isfinite(y).sum()))


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ([[np.nan] * 5], {}, "all are missing"),
        ([[]], {}, "no values"),
        ([[1, np.inf]], {}, "inf at 1"),
        ([["a", "b"]], {}, "must be numbers"),
        ([np.ones((3, 2))], {}, "detect_many"),
        ([STEP.iloc[[0, 1, 1]]], {}, "date twice"),
        ([[1, -2]], {"model": "counts"}, "-2 at 1"),
        ([[1, 2.5]], {"model": "poisson"}, "2.5 at 1"),
        ([STEP], {"model": "regression"}, "second series"),
        ([STEP, STEP], {"model": "counts"}, "one series"),
        ([[1, 2, 3], [1, 2]], {}, "equally long"),
        ([STEP[:50], STEP[60:]], {}, "0 observations in common"),
        ([[1, 0, 3], [1, 2, 3]], {"kinds": ("price", "rate")}, "above 0"),
        ([STEP], {"model": "count"}, "one of .*counts"),
        ([STEP], {"basis": "changes", "model": "level"}, "takes no basis"),
        ([STEP], {"errors": "independent"}, "does not apply to the counts"),
        ([STEP, STEP], {"kinds": ("price",)}, "2 here, not 1"),
        ([STEP, {"a": STEP, "b": STEP**2}], {}, "For several together"),
        ([STEP, {"a": STEP, "b": STEP * 2}], {"model": "regression"}, "b is constant, or follows"),
        ([STEP], {"blocks": 0}, "at least 1"),
        ([STEP], {"blocks": 5, "min_length": 30}, "need 150"),
        ([STEP], {"breaks": ["2031-01-01"]}, "outside"),
        ([STEP], {"breaks": ["soon"]}, "neither a date nor a position"),
        ([STEP], {"breaks": [5], "blocks": 3}, "2 blocks, not 3"),
        ([np.ones(1_000_001)], {}, "limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        rw.detect(*arguments, **options)


@pytest.mark.slow
def test_fitting_changes_none_of_jaxs_settings_and_survives_a_damaged_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REGIMEWATCH_CACHE", str(tmp_path))
    script = (
        "import jax; before = dict(jax.config.values); import regimewatch as rw;"
        "print(len(rw.detect([1] * 9 + [30] * 9, model='poisson').regimes));"
        "assert before.items() <= jax.config.values.items()"
    )
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"
        next(tmp_path.iterdir()).write_bytes(b"damaged")


def test_the_published_gold_blocks(real_data):
    frame = pd.read_csv(real_data / "published/gold_ir.csv", index_col=0, parse_dates=True)
    pair = frame["Calculated_Real_IR"], frame["Gold_Price"]
    options = {"model": "correlation", "basis": "levels", "errors": "independent"}
    published = rw.detect(*pair, breaks=PUBLISHED_DATES, **options)
    assert published.regimes["estimate"].round(3).tolist() == [-0.653, -0.26, -0.283, 0.618, -0.783]
    assert published.fit["log_likelihood"] == pytest.approx(-1097, abs=1)
    found, again = (rw.detect(*pair, blocks=5, **options) for _ in range(2))
    assert found.fit["log_likelihood"] > -520
    assert found.regimes.equals(again.regimes)


def test_the_published_blog_change(real_data):
    result = rw.detect(
        rw.read_series(real_data / "published/blog_users.csv"), model="poisson", blocks=2
    )
    assert result.changepoints["position"].tolist() == [35]
    assert result.regimes["estimate"].tolist() == pytest.approx([20.9, 39.5], abs=0.5)
