"""An outage is told from its first day, once, and so is its end. A holiday is no outage."""

import re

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


def shop(*stretches):
    """Whose weekends bring under half as much as its other days."""
    y = visits(*stretches).rename("Clicks")
    return y.where(y.index.day_of_week < 5, y * 2 // 5)


def test_an_outage_is_told_in_the_figures_of_its_own_day():
    y = shop((MONDAY + 1, 1000), (1, 20), (4, 1000))
    outage, recovery = rw.replay(y, start=y.index[MONDAY])["message"]
    found = re.search(
        r": (\d+), where ([\d,]+) is usual for a Tuesday.\nAbout ([\d,]+) lost", outage
    )
    seen, usual, lost = (int(figure.replace(",", "")) for figure in found.groups())
    assert seen == y.iloc[MONDAY + 1] and usual == pytest.approx(1000, rel=0.05)
    assert lost == pytest.approx(usual - seen, rel=0.05)
    assert recovery.startswith("Clicks have recovered")


def test_an_outage_that_began_on_a_quiet_day_keeps_its_date_once_the_fit_sees_a_step():
    y = shop((MONDAY + 6, 1000), (5, 0))
    assert rw.detect(y).incidents["start_date"].tolist() == [y.index[MONDAY + 6]]


@pytest.mark.parametrize(
    ("days", "told"),
    [
        ((5, 6, 12, 13, 19, 20), ["outage", "recovery", "change"]),
        ((1, 8), ["outage", "recovery"] * 2),
    ],
)
def test_a_second_closed_weekend_waits_for_the_new_pattern_unlike_a_busy_day(days, told):
    y = shop((MONDAY + 22, 1000))
    y.iloc[[MONDAY + day for day in days]] = 0
    assert rw.replay(y, start=y.index[MONDAY])["kind"].tolist() == told
