"""What the field knows of real series, found with the defaults. docs/markets.md shows each."""

import numpy as np
import pytest
from matplotlib import pyplot

import regimewatch as rw
from tests.support.docs import blocks, page, run_commands


@pytest.fixture
def read(real_data):
    return lambda name: rw.read_series(real_data / "market" / f"{name}.csv")


def test_bai_and_perrons_breaks(read):
    result = rw.detect(read("us_real_rate_1961_1986"))
    assert result.changepoints["date"].dt.year.tolist() == [1972, 1980]
    assert "in Q4 1980" in result.summary()


@pytest.mark.slow
def test_the_noise_of_growth_fell_in_1984(read):
    for series in (read("GDPC1"), 400 * np.log(read("GDPC1")).diff()):
        first = rw.detect(series).changes[0]
        assert series.dropna().index[first.at].year == 1984
        assert first.aspect == "noise" and first.moved.after < 0.65 * first.moved.before


@pytest.mark.slow
def test_stocks_and_bonds_flip_twice(read):
    r = rw.detect(read("GSPC"), read("DGS10")).regimes.set_index("start_date")["estimate"]
    assert r.asof("1996-12-31") < -0.3 and r.asof("2001-12-31") > 0.2
    assert r.asof("2019-12-31") > 0.3 and r.asof("2022-12-31") < 0


@pytest.mark.slow
def test_gold_against_the_real_yield(read):
    gold, real_yield = read("GLD"), read("DFII10")
    slope = rw.detect(gold["2016":], real_yield, model="regression").regimes["estimate"]
    assert slope.tolist() == pytest.approx([-12], abs=1.5)
    weekly = rw.detect(gold, real_yield.resample("W-FRI").mean(), blocks=1)
    assert weekly.regimes["estimate"][0] == pytest.approx(-0.32, abs=0.01)
    alerts = rw.replay(gold, real_yield, start="2024-04-01", end="2024-08-15")
    assert alerts["kind"].tolist() == ["change"] and alerts["date"][0].year == 2024


@pytest.mark.slow
def test_the_pages_examples_print_its_figures(real_data, monkeypatch):
    monkeypatch.chdir(real_data / "market")
    gold, drivers, stocks, growth, real_rate = run_commands(page("markets.md"))
    assert "from -0.47 to -0.18" in gold and "Slope on DTWEXBGS" in drivers
    assert stocks.startswith("13 regimes") and "GDPC1 fell in Q3 1984" in growth
    assert "from -1.8 to 5.54 in Q4 1980" in real_rate
    names = {}
    exec(blocks(page("markets.md"), "python")[0], names)
    pyplot.close("all")
    assert names["eras"].regimes["estimate"].round(2).tolist() == [-0.92, 0.49]
