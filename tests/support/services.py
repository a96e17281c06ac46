"""Stand-ins for FRED and Yahoo on loopback, which the real fredapi and yfinance talk to.

Put a Series in `series` to serve it. Put replies in `script` to have them sent first, in order,
or set `always` to have one sent every time.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pandas as pd
import pytest


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    hangs: bool = False
    missing_bytes: int = 0  # promised by Content-Length, but never sent


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.series = {}
        self.script = []
        self.always = None
        self.requests = []
        self.closing = threading.Event()

    def reply(self, path, query):
        self.requests.append((path, query))
        return self.script.pop(0) if self.script else self.always or self.serve(path, query)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        reply = self.server.reply(unquote(url.path), dict(parse_qsl(url.query)))
        if reply.hangs:
            self.server.closing.wait()
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(body) + reply.missing_bytes))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Fred(StandIn):
    key = None  # if set, the only key that is accepted

    def serve(self, path, query):
        series = self.series.get(query.get("id") or query.get("series_id"))
        if path == "/graph/fredgraph.csv":
            if series is None:
                return Reply("<html><body>Page not found</body></html>", 404)
            return Reply(series.rename(query["id"]).to_csv(index_label="observation_date"))
        if self.key not in (None, query["api_key"]):
            return fred_error(
                400, "Bad Request.  The value for variable api_key is not registered."
            )
        if series is None:
            return fred_error(400, "Bad Request.  The series does not exist.")
        return fred_xml(series)


def fred_xml(series, count=None):
    rows = "".join(
        f'<observation date="{day:%Y-%m-%d}" value="{"." if pd.isna(value) else value}"/>\n'
        for day, value in series.items()
    )
    head = f'<?xml version="1.0" encoding="utf-8" ?>\n<observations count="{count or len(series)}">'
    return Reply(f"{head}\n{rows}</observations>")


def fred_error(status, message):
    return Reply(f'<?xml version="1.0" ?>\n<error code="{status}" message="{message}"/>', status)


class Yahoo(StandIn):
    def reply(self, path, query):
        if path.startswith("/v8/finance/chart/"):
            return super().reply(path, query)
        return Reply("crumb" if path.endswith("getcrumb") else "{}")

    def serve(self, path, query):
        symbol = path.rpartition("/")[2]
        if symbol in self.series:
            return yahoo_chart(self.series[symbol], symbol)
        error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
        return Reply(json.dumps({"chart": {"result": None, "error": error}}), 404)


def yahoo_chart(closes, symbol="GC=F", interval="1d", zone="America/New_York"):
    times = [int(moment.timestamp()) for moment in closes.index.tz_localize(zone)]
    prices = [None if pd.isna(close) else float(close) for close in closes]
    last = times[-1] if times else 0
    session = {"timezone": "EST", "start": last, "end": last + 86340, "gmtoffset": -18000}
    meta = {
        "currency": "USD",
        "symbol": symbol,
        "instrumentType": "FUTURE",
        "regularMarketTime": last,
        "gmtoffset": -18000,
        "exchangeTimezoneName": zone,
        "priceHint": 2,
        "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), session),
        "dataGranularity": interval,
        "validRanges": ["1d", "5d", "1mo", "max"],
    }
    quote = {**dict.fromkeys(("open", "high", "low", "close"), prices), "volume": [1] * len(prices)}
    indicators = {"quote": [quote if times else {}], "adjclose": [{"adjclose": prices}]}
    result = {"meta": meta, "timestamp": times, "indicators": indicators}
    return Reply(json.dumps({"chart": {"result": [result], "error": None}}))


def _serving(server, variable, monkeypatch):
    monkeypatch.setenv(variable, server.url)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def fred(monkeypatch):
    yield from _serving(Fred(), "REGIMEWATCH_FRED_URL", monkeypatch)


@pytest.fixture
def yahoo(monkeypatch):
    yield from _serving(Yahoo(), "REGIMEWATCH_YAHOO_URL", monkeypatch)
