import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources.formula import FormulaSource

DAYS = pd.bdate_range("2023-01-02", "2024-06-12")
GOLD = pd.Series(100 + np.random.default_rng(0).normal(size=len(DAYS)).cumsum(), DAYS)
MONTHS = pd.date_range("2022-01-01", "2024-05-01", freq="MS")
CPI = pd.Series(100 * 1.03 ** (np.arange(len(MONTHS)) / 12), MONTHS)
GAP = CPI.drop(MONTHS[5])
SERIES = {"gold": GOLD, "silver": GOLD[3:] / 80, "cpi": CPI, "the gap": GAP}


def computed(formula, **series):
    return FormulaSource(formula=formula).derive(SERIES | series)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(gold)", np.log(GOLD)),
        ("-2 * (gold - 1) / 4", (1 - GOLD) / 2),
        ("diff(gold)", GOLD.diff()),
        ("returns(gold)", GOLD.pct_change()),
        ("lag(gold, 3)", GOLD.shift(3)),
        ("gold / silver", GOLD[3:] * 0 + 80),
        ("weekly(gold)", GOLD.resample("W-FRI").mean()[:-1]),
        ("monthly(gold)", GOLD.resample("MS").mean()[:-1]),
        ("gold / cpi", GOLD.resample("MS").mean() / CPI),
        ("yoy('the gap')", (CPI[12:] * 0 + 3).drop(MONTHS[17])),
        ("diff('the gap')", CPI.diff().drop(MONTHS[5:7])),
        ("lag(weekly(gold), 2) - gold", -GOLD.resample("W-FRI").mean()[:-1].diff(2)),
        ("1 / (gold - lag(gold, 0) + 2)", GOLD * 0 + 0.5),
    ],
)
def test_a_formula_gives_what_pandas_gives(formula, expected):
    found, expected = computed(formula), expected.dropna()
    assert found.index.tolist() == expected.index.tolist()
    assert found.to_numpy() == pytest.approx(expected.to_numpy())


def test_a_year_before_a_day_is_the_last_value_by_then():
    expected = 100 * (GOLD["2024-06-03"] / GOLD["2023-06-02"] - 1)  # 3 June 2023 was a Saturday
    assert computed("yoy(gold)")["2024-06-03"] == pytest.approx(expected)


@given(
    outer=st.sampled_from(["diff", "lag", "weekly", "monthly", "-"]),
    inner=st.sampled_from(["log", "returns", "yoy", "weekly", "monthly"]),
    known=st.integers(345, len(DAYS)),
)
def test_later_data_never_revises_a_value(outer, inner, known):
    formula = f"{outer}({inner}(gold))"
    early = computed(formula, gold=GOLD[:known])
    assert early.to_numpy() == pytest.approx(computed(formula)[: len(early)].to_numpy())


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("lgo(gold)", "Did you mean 'log'"),
        ("log(gld)", "Did you mean 'gold'"),
        ("gold.real", "not understood"),
        ("gold ** 2", "not understood"),
        ("open('notes')", "no function 'open'"),
        ("log(gold", "not a formula"),
        ("log(2) * gold", "takes one series"),
        ("lag(gold, -1)", "whole number"),
        ("1 + 1", "names no series"),
        ("mine + gold", "mine is derived from itself"),
        ("gold" + "+gold" * 200, "over 500 characters"),
    ],
)
def test_a_wrong_formula_is_explained(observer, formula, said):
    with pytest.raises(ValidationError, match=said):
        observer.configure(gold={"yahoo": "GC=F"}, mine={"formula": formula})


def test_values_that_a_formula_cannot_take_are_named():
    with pytest.raises(InputError, match=r"log\(-cpi\) needs values above 0, and got -100 at 2022"):
        computed("log(-cpi)")
    with pytest.raises(InputError, match="No date has all"):
        computed("gold / (gold - gold)")


def test_formulas_build_on_each_other_and_are_published_with_their_inputs(observer, fred):
    fred.series["GOLD"] = GOLD
    tables = {"logs": {"formula": "log(gold)"}, "gold": {"fred": "GOLD"}}
    observer.configure(moves={"formula": "diff(logs)"}, **tables)
    observer.night("2024-06-12")
    assert observer.stored("moves") == pytest.approx(np.diff(np.log(GOLD))[:-1])
    earlier = observer.loaded()["moves"].until(pd.Timestamp("2024-06-05").date())
    assert earlier.series["moves"].index[-1] == pd.Timestamp("2024-06-04")

    definition = observer.loaded()["moves"].definition
    observer.configure(moves={"formula": "diff( logs )"}, **tables)
    assert observer.night("2024-06-12")["moves"].changed == 0
    observer.configure(moves={"formula": "2 * diff(logs)"}, **tables)
    observer.night("2024-06-12")
    assert observer.loaded()["moves"].definition != definition
