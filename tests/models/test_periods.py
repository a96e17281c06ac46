"""One detector of a series' spacing, which the reader, the aligning and the models share."""

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from regimewatch.models.options import Options
from regimewatch.models.traffic.cadence import lay_out
from regimewatch.tasks.prepare.jobs import prepare


def dates(frequency, count=120):
    return pd.date_range("2021-01-04", periods=count, freq=frequency)


def moved(index, row, days):
    return index.delete(row).insert(row, index[row] + pd.Timedelta(days=days))


@pytest.mark.parametrize(
    ("index", "period", "days", "cycle"),
    [
        (dates("D"), "day", 1, 7),
        (dates("B"), "day", 1, 7),
        (dates("h"), "day", 1 / 24, 24),
        (dates("7D"), "week", 7, 1),
        (moved(dates("7D"), 50, 2), "week", 7, 1),
        (moved(dates("7D", 12), 5, -3), "week", 7, 1),
        (dates("7D").union([pd.Timestamp("2021-06-03")]), "week", 7, 1),
        (dates("14D"), "week", 14, 1),
        (moved(dates("14D"), 50, 3), "week", 14, 1),
        (dates("10D"), "day", 10, 1),
        (dates("BME"), "month", 30.44, 1),
        (dates("QS"), "quarter", 91.31, 1),
    ],
)
def test_a_job_carries_its_spacing_and_only_days_have_a_weekly_cycle(index, period, days, cycle):
    job = prepare(pd.Series(100, index), None, Options())
    slots, cadence = lay_out(job)
    assert (*job.spacing, cadence.cycle) == (period, pytest.approx(days), cycle)
    assert (np.diff(slots) >= 0).all()
    assert slots[-1] == round((index[-1] - index[0]) / pd.Timedelta(days=days))


@pytest.mark.parametrize(
    "index",
    [dates("14D"), moved(dates("7D"), 50, 2), dates("7D", 119).union([pd.Timestamp("2021-06-03")])],
)
def test_five_low_rows_of_slow_data_are_a_regime_and_no_passing_dip(index):
    level = np.repeat([1000, 500, 1000], [60, 5, 55])
    result = rw.detect(pd.Series(np.random.default_rng(0).poisson(level), index))
    assert result.changepoints["position"].tolist() == [60, 65]
