"""A collapse alerts within three days, and an outage of a day or two never does."""

import numpy as np
import pytest

import regimewatch as rw
from tests.support.nights import visits

MONDAY = 105


def days_to_alerts(*shares, weekends=True):
    """Replay a week that begins with these shares of the usual traffic, and keeps the last."""
    week = np.pad(shares, (0, 7 - len(shares)), mode="edge")
    y = visits((MONDAY, 1000), *((1, 1000 * share) for share in week))
    table = rw.replay(y if weekends else y[y.index.day_of_week < 5], start=y.index[MONDAY - 3])
    return list((table["raised_on"] - y.index[MONDAY]).dt.days)


@pytest.mark.parametrize("shares", [(0.1,), (0.6, 0.1), (0.1, 0.6, 0.1), (0.1, 0.1, 1, 0.1)])
def test_one_good_day_does_not_hide_a_collapse(shares):
    [days] = days_to_alerts(*shares)
    assert days <= 3


@pytest.mark.parametrize("weekends", [True, False])
@pytest.mark.parametrize("shares", [(0, 1), (0, 0, 1), (0, 1, 0, 1), (0.5, 0.5, 1)])
def test_an_outage_or_a_holiday_is_quiet_also_after_a_gap(shares, weekends):
    assert days_to_alerts(*shares, weekends=weekends) == []


def test_holidays_around_one_ordinary_day_are_no_collapse():
    assert days_to_alerts(0.5, 1, 0.5, 0.5, 1) == []
