import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

MONTHS = pd.date_range("2023-01-01", "2024-12-01", freq="MS")
CPI = pd.Series(100 * 1.03 ** (np.arange(24) / 12), MONTHS)
REAL = {"real_rate": {"nominal": "nominal", "prices": "cpi"}}


@pytest.fixture
def rates(observer, fred):
    fred.series = {"FEDFUNDS": pd.Series(5.0, MONTHS), "CPI": CPI}
    observer.configure(real=REAL, nominal={"fred": "FEDFUNDS"}, cpi={"fred": "CPI"})
    return observer


def test_a_missing_month_shifts_nothing(rates, fred):
    fred.series["CPI"] = CPI.mask(MONTHS == "2023-10-01")
    rates.night()
    real = rates.fitted("real")
    assert real.index.tolist() == MONTHS[12:].drop("2024-10-01").tolist()
    assert real.to_numpy() == pytest.approx(2.0)


def test_a_daily_rate_is_averaged_by_month(rates, fred):
    days = pd.date_range("2024-04-01", "2024-04-30")
    fred.series["FEDFUNDS"] = pd.Series([4.0, 8.0] * 15, days)
    rates.night()
    assert rates.stored("real") == pytest.approx([3.0])


def test_a_month_is_published_in_the_next(rates):
    assert str(rates.night("2024-06-14")["real"].last_date) == "2024-04-01"
    assert str(rates.night("2024-06-15")["real"].last_date) == "2024-05-01"
    earlier = rates.loaded()["real"].until(pd.Timestamp("2024-06-14").date())
    assert earlier.series["real"].index[-1] == pd.Timestamp("2024-04-01")


def test_it_follows_its_inputs(rates, fred):
    rates.night()
    definition = rates.loaded()["real"].definition
    fred.series["OTHER"] = pd.Series(7.0, MONTHS[-3:])
    rates.configure(real=REAL, nominal={"fred": "OTHER"}, cpi={"fred": "CPI"})
    rates.night()
    assert rates.stored("real") == pytest.approx([4.0] * 3)
    assert rates.loaded()["real"].definition != definition


def test_it_grows_from_its_first_month(rates):
    rates.night("2024-02-20")
    assert rates.night("2024-04-20")["real"].problems == ()
    assert len(rates.fitted("real")) == 3


def test_it_names_an_input_that_has_no_data(rates, fred):
    del fred.series["CPI"]
    assert "needs cpi" in rates.night()["real"].problems[0]


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ({"real": REAL, "nominal": {"fred": "A"}, "cpo": {"fred": "B"}}, "Did you mean 'cpo'"),
        ({"gold": {"yaho": "GC=F"}}, "Did you mean 'yahoo'"),
        ({"blog": {"files": "*.csv", "colum": "Users"}}, "Did you mean 'column'"),
        ({"gold": {"yahoo": "GC=F", "fred": "A"}}, "exactly one of"),
        ({"a/b": {"fred": "A"}}, "slash"),
    ],
)
def test_wrong_settings_are_explained(observer, tables, said):
    with pytest.raises(ValidationError, match=said):
        observer.configure(**tables)
