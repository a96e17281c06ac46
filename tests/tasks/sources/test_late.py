"""FRED series that come late or in batches, and the way to FRED."""

from datetime import date
from urllib import request

import pandas as pd

from regimewatch.storage.tables import append_rows

DAYS = pd.Series(1.0, pd.bdate_range("2023-12-01", "2024-06-28"))


def stale_nights(observer, fred, name, published, nights):
    observer.configure(late={"fred": name})
    stale = []
    for run_id, night in enumerate(nights, start=1):
        fred.series[name] = published(night)
        outcome = observer.night(str(night.date()))["late"]
        row = {"run_id": run_id, "source": "late", "changed": 0}
        append_rows(observer.db, "source_outcomes", [vars(outcome) | row | {"notes": None}])
        stale += [night.date()] * outcome.stale
    return stale


def on_tuesdays(night):
    """Each week's days come out on the Tuesday after it, until the end of January."""
    tuesday = pd.offsets.Week(weekday=1).rollback(night)
    return DAYS[: min(tuesday - pd.Timedelta(days=4), pd.Timestamp("2024-01-26"))]


def test_a_series_in_batches_is_stale_once_at_most_until_it_really_stops(observer, fred):
    nights = pd.date_range("2024-01-02", "2024-02-12")
    stale = stale_nights(observer, fred, "BATCHED", on_tuesdays, nights)
    assert [night.day for night in stale] == [6, 7, 8, 9, 10, 11, 12]
    assert [night.month for night in stale] == [1] * 3 + [2] * 4


def test_the_dollar_index_is_known_to_come_weekly(observer, fred):
    nights = pd.date_range("2024-01-06", "2024-01-09")
    assert stale_nights(observer, fred, "DTWEXBGS", on_tuesdays, nights) == []


def test_a_month_may_come_two_months_late(observer, fred):
    months = pd.Series(1.0, pd.date_range("2023-01-01", "2024-01-01", freq="MS"))
    nights = pd.to_datetime(["2024-04-29", "2024-05-20"])
    assert stale_nights(observer, fred, "HOMES", lambda _: months, nights) == [date(2024, 5, 20)]


def test_a_key_leaves_the_proxies_as_they_are(observer, fred, monkeypatch):
    fred.series["RATE"] = DAYS
    monkeypatch.setenv("FRED_API_KEY", "a" * 32)
    # With this in capitals, fredapi would install an opener that knows no https_proxy.
    monkeypatch.setenv("HTTP_PROXY", fred.url)
    monkeypatch.setenv("http_proxy", fred.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(request, "_opener", None)
    monkeypatch.setenv("https_proxy", fred.url)
    observer.configure(rate={"fred": "RATE"})
    assert observer.night()["rate"].problems == ()
    [handler] = [h for h in request._opener.handlers if isinstance(h, request.ProxyHandler)]
    assert handler.proxies["https"] == fred.url
