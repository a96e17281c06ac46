"""Daily closes from Yahoo Finance, through yfinance."""

import os
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

import pandas as pd
from pydantic import model_validator

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Source, Unavailable

_YIELDS = ("^IRX", "^FVX", "^TNX", "^TYX")  # of US Treasuries


class YahooSource(Source):
    """A Yahoo symbol's closes, adjusted for splits but not for dividends."""

    key: ClassVar = "yahoo"
    usual_kind: ClassVar = "price"

    yahoo: Annotated[str, base.identifier(r"[\w.=^&-]+", 'a Yahoo symbol, such as "GC=F"')]

    @model_validator(mode="before")
    @classmethod
    def _yields_are_rates(cls, table: Any) -> Any:
        is_yield = isinstance(table, dict) and str(table.get("yahoo")).upper() in _YIELDS
        return {"kind": "rate", **table} if is_yield else table

    def download(self) -> pd.Series:
        try:
            closes, interval = _history(self.yahoo)
        except Exception as failure:  # yfinance passes on whatever its parsing or its client raise
            error = _explain(failure, self.yahoo)
        else:
            return _finished_days(closes, interval, self.yahoo)
        raise error  # outside the handler, so that it is not chained to one that holds the URL


def _history(symbol: str) -> tuple[pd.Series, str]:
    import yfinance
    from yfinance.data import YfData

    yfinance.config.debug.hide_exceptions = False
    YfData.cache_get.cache_clear()  # or a retry would get the same error without asking
    address = os.environ.get("REGIMEWATCH_YAHOO_URL", "").rstrip("/")
    ticker = yfinance.Ticker(symbol, session=_session_through(address) if address else None)
    bars = ticker.history(
        start="1970-01-02", interval="1d", auto_adjust=False, actions=False, timeout=base.TIMEOUT
    )
    return bars["Close"].astype(float), ticker.get_history_metadata().get("dataGranularity", "1d")


def _session_through(address: str) -> Any:
    """A session that sends to `address` everything meant for Yahoo's hosts."""
    import requests

    class Redirected(requests.Session):
        def request(self, method: Any, url: Any, *args: Any, **kwargs: Any) -> Any:
            path = urlsplit(url)._replace(scheme="", netloc="").geturl()
            return super().request(method, address + path, *args, **kwargs)

    return Redirected()


def _finished_days(closes: pd.Series, interval: str, symbol: str) -> pd.Series:
    if interval != "1d":
        raise Unavailable(f"Yahoo sent bars of {interval} for {symbol}, not daily ones.")
    closes = closes[closes.notna() & (closes != 0)]
    if not closes.empty:
        # Today's bar is live, and in the evening it already shows the next session.
        closes = closes[closes.index < pd.Timestamp.now(closes.index.tz).normalize()]
    if closes.empty:
        raise Unavailable(f"Yahoo sent no closing prices for {symbol}.")
    return closes.tz_localize(None)


def _explain(failure: Exception, symbol: str) -> InputError:
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    if isinstance(failure, YFRateLimitError):
        return Unavailable("Yahoo refused: too many requests (HTTP 429).")
    if isinstance(failure, YFTickerMissingError):
        return Unavailable(f"Yahoo sent no prices for {symbol}. Check the symbol.")
    if isinstance(failure, ValueError | LookupError | TypeError):
        return Unavailable("Yahoo's reply was not the prices, perhaps an error page.")
    return Unavailable(f"Yahoo could not be reached, or broke off ({type(failure).__name__}).")
