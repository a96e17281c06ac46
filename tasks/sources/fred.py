"""FRED: through fredapi when FRED_API_KEY is set, else from its public CSV."""

import io
import os
import threading
from http.client import HTTPException
from typing import Annotated, ClassVar
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from regimewatch.models.options import Period
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Source, Unavailable

_PAUSE = 0.5  # seconds between requests: FRED allows two a second
_IN_WEEKLY_BATCHES = ("DEX", "DTWEX", "DCOIL", "DHHNG")  # exchange rates and energy prices
_turn = threading.Lock()


class FredSource(Source):
    """A FRED series. Its whole history is fetched, since old values get filled in and corrected."""

    key: ClassVar = "fred"
    business_lag: ClassVar = True

    fred: Annotated[str, base.identifier(r"\w+", 'a FRED id, such as "DFII10"')]

    def longest_wait(self, period: Period) -> int:
        # House prices and trade, among others, come out two months after their month.
        return 100 if period == "month" else 14 * self.fred.startswith(_IN_WEEKLY_BATCHES)

    def download(self) -> pd.Series:
        address = os.environ.get("REGIMEWATCH_FRED_URL", "").rstrip("/")
        key = os.environ.get("FRED_API_KEY", "").strip()
        try:
            series = _from_api(self.fred, key, address) if key else _from_csv(self.fred, address)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, ElementTree.ParseError):
            raise Unavailable("FRED's reply was not the series, perhaps an error page.") from None
        series = series[np.isfinite(series)]
        if series.empty:
            raise Unavailable(f"FRED sent no observations of {self.fred}.")
        return series[~series.index.duplicated(keep="last")]


def _from_api(series_id: str, key: str, address: str) -> pd.Series:
    from fredapi import Fred

    def fetch_data(url: str) -> ElementTree.Element:
        reply = ElementTree.fromstring(_get(f"{url}&api_key={quote(key)}", series_id))
        if len(reply) < int(reply.get("count", 0)):
            raise Unavailable(f"FRED sent {len(reply)} of {reply.get('count')} observations.")
        return reply

    # Its constructor would replace the whole process's proxies by those named in capitals.
    client = Fred.__new__(Fred)
    if address:
        client.root_url = f"{address}/fred"
    # fredapi's own request has no timeout, hides the status, and leaves the key in its errors.
    client._Fred__fetch_data = fetch_data
    return client.get_series(series_id).astype(float)


def _from_csv(series_id: str, address: str) -> pd.Series:
    url = f"{address or 'https://fred.stlouisfed.org'}/graph/fredgraph.csv?id={quote(series_id)}"
    table = pd.read_csv(io.BytesIO(_get(url, series_id)), index_col=0, na_values=".")
    return table[series_id].astype(float).set_axis(pd.to_datetime(table.index, format="%Y-%m-%d"))


def _get(url: str, series_id: str) -> bytes:
    _wait_for_turn()
    try:
        with request.urlopen(url, timeout=base.TIMEOUT) as reply:
            return bytes(reply.read())
    except HTTPError as refusal:
        with refusal:
            error = _explain(refusal, series_id)
    except (OSError, HTTPException) as failure:
        cause = getattr(failure, "reason", failure)
        error = Unavailable(f"FRED could not be reached, or broke off ({type(cause).__name__}).")
    except ValueError:
        error = InputError("REGIMEWATCH_FRED_URL is not an http or https address.")
    raise error  # outside the handlers, so that it is not chained to one that holds the key


def _wait_for_turn() -> None:
    _turn.acquire()
    threading.Timer(_PAUSE, _turn.release).start()


def _explain(refusal: HTTPError, series_id: str) -> InputError:
    if refusal.code == 429:
        return Unavailable("FRED refused: too many requests (HTTP 429).")
    if refusal.code >= 500:
        return Unavailable(f"FRED failed (HTTP {refusal.code}).")
    # The reply's text is never passed on: a proxy's error page may repeat the URL.
    said = refusal.read().lower()
    if b"variable api_key" in said:
        return InputError("FRED refused the key. Correct FRED_API_KEY, or unset it.")
    if refusal.code == 404 or b"does not exist" in said:
        return InputError(f"FRED has no series {series_id}.")
    return InputError(f"FRED refused the request (HTTP {refusal.code}).")
