"""FRED and Yahoo, through the real fredapi and yfinance."""

import logging
import traceback
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Unavailable
from tests.support.services import Reply, fred_error, fred_xml, yahoo_chart

KEY = "0123planted4567secret89abcdef012"
DAYS = pd.bdate_range("2024-03-04", periods=10)
RATES = pd.Series([1.5, 0.0, -0.25, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6], DAYS)
PRICES = pd.Series(np.arange(2000.5, 2010), DAYS)
HTML = "<!DOCTYPE html><html><body><h1>Gateway Time-out</h1><br></body></html>"


@pytest.fixture(params=["api", "csv"])
def rates(request, observer, fred, monkeypatch):
    if request.param == "api":
        monkeypatch.setenv("FRED_API_KEY", KEY)
    fred.series["DFII10"] = RATES
    observer.configure(rate={"fred": "DFII10"})
    return observer


@pytest.fixture
def gold(observer, yahoo):
    yahoo.series["GC=F"] = PRICES
    observer.configure(gold={"yahoo": "GC=F"})
    return observer


def refusal(source):
    """The error of a download, which must not be chained to one that could hold a URL."""
    with pytest.raises(InputError) as caught:
        source.download()
    printed = "".join(traceback.format_exception(caught.value))
    assert KEY not in printed + repr(caught.value.__context__)
    assert "127.0.0.1" not in printed + repr(caught.value.__context__)
    return caught.value


def test_fred_keeps_zeros_and_negatives_and_skips_holidays(rates, fred):
    fred.series["DFII10"] = RATES.mask(DAYS[4] == DAYS)
    outcome = rates.night("2024-03-18")["rate"]
    assert rates.stored("rate") == RATES.drop(DAYS[4]).tolist()
    assert (outcome.last_date, outcome.stale, outcome.problems) == (date(2024, 3, 15), False, ())
    assert rates.loaded()["rate"].kinds.usual == "rate"


def test_fred_uses_the_api_only_with_a_key(observer, fred, monkeypatch):
    fred.series["DFII10"] = RATES
    observer.configure(rate={"fred": "dfii10"})
    observer.night()
    monkeypatch.setenv("FRED_API_KEY", KEY)
    assert observer.night()["rate"].changed == 0
    assert [path for path, _ in fred.requests] == [
        "/graph/fredgraph.csv",
        "/fred/series/observations",
    ]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (fred_error(429, "Too Many Requests.  Exceeded Rate Limit"), "too many requests"),
        (Reply(HTML, 504), "HTTP 504"),
        (Reply(HTML), "error page"),
        (Reply(""), "error page"),
        (Reply(hangs=True), "TimeoutError"),
        (Reply("observation_date,DFII10\n2024-03-04,9", missing_bytes=50), "broke off"),
    ],
)
def test_a_bad_fred_reply_is_retryable_and_replaces_nothing(
    rates, fred, reply, cause, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    rates.night()
    fred.always = reply
    if reply.hangs:
        monkeypatch.setattr(base, "TIMEOUT", 0.1)
    assert isinstance(refusal(rates.sources["rate"]), Unavailable)
    [problem] = rates.night()["rate"].problems
    assert cause in problem
    assert "stored values are used" in problem
    assert rates.fitted("rate").tolist() == RATES.tolist()
    assert KEY not in caplog.text


def test_fred_without_observations(rates, fred):
    fred.series["DFII10"] = RATES.iloc[:0]
    assert "no observations" in str(refusal(rates.sources["rate"]))


def test_an_unknown_fred_series_is_not_retried(rates, fred):
    del fred.series["DFII10"]
    error = refusal(rates.sources["rate"])
    assert "no series DFII10" in str(error)
    assert not isinstance(error, Unavailable)


@pytest.mark.parametrize("rates", ["api"], indirect=True)
def test_a_wrong_key_a_short_reply_and_a_page_that_echoes_the_key(rates, fred):
    fred.key = "another"
    assert "FRED_API_KEY" in str(refusal(rates.sources["rate"]))
    fred.script = [fred_xml(RATES.iloc[:3], count=10), Reply(f"Denied: ?api_key={KEY}", 403)]
    assert "3 of 10" in str(refusal(rates.sources["rate"]))
    assert "HTTP 403" in str(refusal(rates.sources["rate"]))


@pytest.mark.parametrize(
    "table", [{"fred": "DFII 10"}, {"fred": "DFÏÏ10"}, {"fred": "A&b=c"}, {"yahoo": "../v7"}]
)
def test_an_id_cannot_change_the_url(observer, table):
    with pytest.raises(ValidationError, match="such as"):
        observer.configure(odd=table)


def test_an_id_may_be_typed_in_full_width_letters(observer):
    observer.configure(rate={"fred": "ｄｆｉｉ１０\u3000"})
    assert observer.sources["rate"].fred == "DFII10"


def test_revised_days_are_recorded_and_vanished_days_kept(rates, fred):
    rates.night()
    fred.series["DFII10"] = RATES.replace(1.1, 1.15).iloc[:-2]
    outcome = rates.night()["rate"]
    assert rates.stored("rate") == RATES.replace(1.1, 1.15).tolist()
    assert outcome.notes == ("The reply lacks 2 stored dates, which are kept.",)
    revisions = rates.db.sql("SELECT date, value, run_id, replaced_by FROM revisions").fetchall()
    assert revisions == [(date(2024, 3, 8), 1.1, 1, 2)]


def test_a_monthly_reply_for_a_daily_series_is_refused(rates, fred):
    rates.night()
    fred.series["DFII10"] = pd.Series(9.0, pd.date_range("2024-01-01", periods=6, freq="MS"))
    assert "each month, not each day" in rates.night()["rate"].problems[0]
    assert rates.stored("rate") == RATES.tolist()


def test_a_fred_day_is_published_on_the_next_business_day(rates):
    assert rates.night("2024-03-10")["rate"].last_date == date(2024, 3, 7)
    assert rates.night("2024-03-11")["rate"].last_date == date(2024, 3, 8)


def test_another_id_starts_another_history(rates, fred):
    rates.night()
    rates.configure(rate={"fred": "MISTYPED"})
    rates.night()
    assert rates.stored("rate") == RATES.tolist()
    fred.series["DGS10"] = RATES.iloc[5:] + 2
    rates.configure(rate={"fred": "DGS10"})
    rates.night()
    assert rates.stored("rate") == (RATES.iloc[5:] + 2).tolist()
    assert rates.count("revisions") == len(RATES)


def test_yahoo_gives_closes_without_empty_bars(gold, yahoo):
    yahoo.series["GC=F"] = PRICES.mask(DAYS[3] == DAYS).mask(DAYS[5] == DAYS, 0)
    gold.night()
    assert gold.fitted("gold").to_dict() == PRICES.drop(DAYS[[3, 5]]).to_dict()
    assert gold.loaded()["gold"].kinds.usual == "price"


def test_yahoo_live_bar_is_left_out(gold, yahoo):
    now = pd.Timestamp.now("America/New_York").tz_localize(None)
    days = pd.date_range(end=now.normalize(), periods=4)
    live = max(days[-1], now.floor("s") - pd.Timedelta(seconds=5))
    yahoo.series["GC=F"] = pd.Series([1.0, 2, 3, 4], [*days[:-1], live])
    assert gold.sources["gold"].download().tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Too Many Requests", 429), "too many requests"),
        (Reply(HTML, 504), "error page"),
        (Reply(hangs=True), "Timeout"),
        (Reply('{"chart":', missing_bytes=50), "broke off"),
        (yahoo_chart(PRICES.iloc[:0]), "no prices"),
        (yahoo_chart(PRICES * np.nan), "no closing prices"),
        (yahoo_chart(PRICES.iloc[:1] * 2, interval="1mo"), "not daily"),
    ],
)
def test_a_bad_yahoo_reply_is_retryable_and_replaces_nothing(
    gold, yahoo, reply, cause, monkeypatch
):
    gold.night()
    yahoo.always = reply
    if reply.hangs:
        monkeypatch.setattr(base, "TIMEOUT", 0.2)
    assert isinstance(refusal(gold.sources["gold"]), Unavailable)
    assert cause in gold.night()["gold"].problems[0]
    assert gold.stored("gold") == PRICES.tolist()


def test_a_yahoo_retry_asks_again(gold, yahoo):
    gold.configure(gold={"yahoo": "NEVER.SEEN"})
    assert "Check the symbol" in str(refusal(gold.sources["gold"]))
    yahoo.series["NEVER.SEEN"] = PRICES
    assert gold.sources["gold"].download().tolist() == PRICES.tolist()


def test_a_source_fails_alone_and_goes_stale_by_its_calendar(observer, fred, yahoo):
    monthly = pd.Series([5.0, 5.1, 5.2], pd.date_range("2023-12-01", periods=3, freq="MS"))
    fred.series = {"DFII10": RATES, "FEDFUNDS": monthly}
    observer.configure(
        gold={"yahoo": "GC=F"},
        daily={"fred": "DFII10"},
        patient={"fred": "DFII10", "stale_after": 60},
        monthly={"fred": "FEDFUNDS"},
    )
    outcomes = observer.night("2024-04-10")
    assert [name for name, outcome in outcomes.items() if outcome.problems] == ["gold"]
    assert [name for name, outcome in outcomes.items() if outcome.stale] == ["daily"]
    assert set(observer.loaded()) == {"daily", "patient", "monthly"}


def test_real_replies(observer, fred, yahoo, real_data, monkeypatch):
    def download(server, name, **table):
        server.always = Reply((real_data / name).read_bytes())
        observer.configure(real=table)
        return observer.sources["real"].download()

    old = download(fred, "replies/fredgraph_DFII10_2023-02.csv", fred="DFII10")
    assert (old.index[-1], old.iloc[-1]) == (pd.Timestamp("2023-02-13"), 1.41)
    assert download(fred, "market/DFII10.csv", fred="DFII10").loc[old.index].equals(old)
    monkeypatch.setenv("FRED_API_KEY", KEY)
    api = download(fred, "replies/fred_api_observations_SP500_2015.xml", fred="SP500")
    assert (len(api), api.iloc[-1]) == (4, 2007.71)
    one = download(yahoo, "replies/yahoo_GCF_1d_2020-01-02.json", yahoo="GC=F")
    assert one.to_dict() == {pd.Timestamp("2020-01-02"): 1524.5}
    assert len(download(yahoo, "replies/yahoo_AAPL_1d_2020-08_2020-11.json", yahoo="AAPL")) > 40
    with pytest.raises(Unavailable, match="not daily"):
        download(yahoo, "replies/yahoo_GCF_1mo_max_2026-05-26.json", yahoo="GC=F")
