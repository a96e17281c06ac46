"""An outage is told from its first day, once, and so is its end. A holiday is no outage."""

import numpy as np
import pytest

import regimewatch as rw
from tests.support.nights import visits

MONDAY = 105


def alerts(*shares, weekends=True):
    """Replay nine days that begin with these shares of the usual traffic, and keep the last."""
    week = np.pad(shares, (0, 9 - len(shares)), mode="edge")
    y = visits((MONDAY, 1000), *((1, 1000 * share) for share in week))
    table = rw.replay(y if weekends else y[y.index.day_of_week < 5], start=y.index[MONDAY - 3])
    return list(zip(table["kind"], (table["raised_on"] - y.index[MONDAY]).dt.days, strict=True))


@pytest.mark.parametrize("shares", [(0.1,), (0.6, 0.1), (0.1, 0.6, 0.1), (0.1, 0.1, 1, 0.1)])
def test_one_good_day_does_not_hide_a_collapse(shares):
    [(kind, days)] = alerts(*shares)
    assert kind == "outage" and days == shares.index(0.1)


@pytest.mark.parametrize("weekends", [True, False])
@pytest.mark.parametrize("shares", [(0, 1), (0, 0, 1), (0, 1, 0, 1)])
def test_an_outage_is_told_on_its_first_day_also_after_a_gap_and_then_its_end(shares, weekends):
    assert alerts(*shares, weekends=weekends) == [("outage", 0), ("recovery", len(shares))]


@pytest.mark.parametrize("shares", [(0.5, 0.5, 1), (0.5, 1, 0.5, 0.5, 1)])
def test_a_few_quiet_days_are_neither_an_outage_nor_a_step(shares):
    assert alerts(*shares) == []
