"""Stand-ins for the traffic services on loopback, each with its service's protocol and habits.

Give one `traffic`, a long table of date, any dimensions and `count`, and set `today`. It then
pages, leaves out quiet days, has counted only part of the last days, and checks the credential.
Replies in `script` are sent first, as for FRED.
"""

import json
import re
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

import pandas as pd
import pytest

KEY = "s3cret-k3y"


class Reply(NamedTuple):
    body: object = ""
    status: int = 200
    headers: tuple = ()


class Asked(NamedTuple):
    path: str
    headers: object
    body: dict


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        body = json.loads(sent) if is_json else dict(parse_qsl(sent))
        try:
            reply = self.server.reply(Asked(self.path, self.headers, body))
        except Exception as fault:
            self.server.faults.append(fault)
            reply = Reply("", 418)
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for header in (*reply.headers, ("Content-Length", len(data))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    counted = (0.3,)  # the share that it has of today, of yesterday, and so on

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.traffic, self.today, self.keeps = None, date.today(), None
        self.page = 10**6  # the most rows that it sends at once
        self.script, self.requests, self.faults = [], [], []
        self.alter = lambda asked, body: body

    def reply(self, asked):
        self.requests.append(asked)
        if self.script and (scripted := self.script.pop(0)):
            return scripted
        reply = self.serve(asked)
        return reply._replace(body=self.alter(asked, reply.body)) if reply.status == 200 else reply

    def rows(self, first, last, dimensions=(), filters=()):
        """(date, *labels, count) in order. `filters` are pairs of a dimension and a pattern."""
        today, table = pd.Timestamp(self.today), self.traffic
        oldest = today - timedelta(self.keeps or 10**4)
        span = max(pd.Timestamp(first), oldest), min(pd.Timestamp(last), today)
        table = table[table["date"].between(*span)]
        for name, pattern in filters:
            table = table[table[name].str.contains(pattern)]
        share = (today - table["date"]).dt.days.map(dict(enumerate(self.counted))).fillna(1)
        table = table.assign(count=(table["count"] * share).astype(int))
        sums = table.groupby(["date", *dimensions], observed=True)["count"].sum()
        return sums[sums > 0].reset_index()

    def paged(self, rows, offset, limit):
        rows = rows.iloc[offset : offset + min(limit, self.page)]
        return rows.astype({"date": str}).to_numpy(object).tolist()


class Plausible(StandIn):
    NAMES = {"event:page": "page", "visit:channel": "channel", "visit:device": "device"}  # noqa: RUF012

    def serve(self, asked):
        assert asked.path == "/api/v2/query"
        query = asked.body
        if asked.headers["Authorization"] != f"Bearer {KEY}" or query["site_id"] != "example.com":
            return Reply({"error": "Invalid API key or site ID."}, 401)
        assert query["dimensions"][0] == "time:day"
        filters = [
            (self.NAMES[name], "|".join(v if how == "matches" else f"^{v}$" for v in values))
            for how, name, values in query["filters"]
        ]
        dimensions = [self.NAMES[name] for name in query["dimensions"][1:]]
        rows = self.rows(*query["date_range"], dimensions, filters)
        results = [
            {"dimensions": labels, "metrics": [count] * len(query["metrics"])}
            for *labels, count in self.paged(rows, **query["pagination"])
        ]
        meta = {"total_rows": len(rows)} if query["include"].get("total_rows") else {}
        return Reply({"results": results, "meta": meta, "query": query})


class Matomo(StandIn):
    counted = (0.3, 0.9)
    most_rows = 500  # that an archive keeps
    REPORTS = {  # noqa: RUF012
        "Actions.getPageUrls": ("page", "pageUrl"),
        "Referrers.getReferrerType": ("channel", "referrerType"),
        "DevicesDetection.getType": ("device", "deviceType"),
    }

    def serve(self, asked):
        query = asked.body
        assert (asked.path, query["module"], query["period"]) == ("/index.php", "API", "day")
        if query.get("token_auth") != KEY:
            message = f"Unable to authenticate with the provided token {query.get('token_auth')}"
            return Reply({"result": "error", "message": message})
        columns = {segment: column for column, segment in self.REPORTS.values()}
        filters = []
        for either in filter(None, query.get("segment", "").split(";")):
            tests = [re.fullmatch(r"(\w+)=([=^])(.*)", test).groups() for test in either.split(",")]
            choices = (f"^{unquote(value)}{'$' * (how == '=')}" for _, how, value in tests)
            filters.append((columns[tests[0][0]], "|".join(choices)))
        first, last = query["date"].split(",")
        days = {f"{day:%Y-%m-%d}": [] for day in pd.date_range(first, last)}
        if query["method"] in ("VisitsSummary.get", "API.get"):
            for day, count in self.rows(first, last, (), filters).itertuples(index=False):
                days[f"{day:%Y-%m-%d}"] = {"nb_visits": count, "nb_uniq_visitors": str(count)}
                if query["method"] == "API.get":
                    days[f"{day:%Y-%m-%d}"]["nb_pageviews"] = count
            return Reply(days)
        column, segment = self.REPORTS[query["method"]]
        limit = int(query.get("filter_limit", 100))
        for day, own in self.rows(first, last, [column], filters).groupby("date"):
            counts = own.set_index(column)["count"].sort_values(ascending=False)
            rows = [
                {"label": label, "nb_visits": count, "segment": f"{segment}=={label}"}
                | ({"nb_hits": count} if column == "page" else {})
                for label, count in counts[: self.most_rows].items()
            ]
            if rest := int(counts[self.most_rows :].sum()):
                others = "Others" if query.get("language") == "en" else "Andere"
                rows.append({"label": others, "nb_visits": rest})
            days[f"{day:%Y-%m-%d}"] = rows if limit < 0 else rows[:limit]
        return Reply(days)


class Wikimedia(StandIn):
    counted = (0.0,)
    title = "Gold"

    def serve(self, asked):
        if not asked.headers["User-Agent"].startswith("Regimewatch/"):
            return Reply("Please set a user-agent.", 403)
        path = asked.path.removeprefix("/api/rest_v1/metrics/pageviews/per-article/")
        project, access, agent, title, daily, first, last = path.split("/")
        assert (project, agent, daily) == ("en.wikipedia", "user", "daily")
        rows = self.rows(first, last, (), [] if access == "all-access" else [("device", access)])
        if rows.empty or unquote(title) != self.title:
            return Reply({"title": "Not Found", "detail": "We do not have data."}, 404)
        about = {"project": project, "article": title, "access": access, "agent": agent}
        return Reply(
            {
                "items": [
                    about | {"timestamp": f"{day:%Y%m%d}00", "views": count}
                    for day, count in rows.itertuples(index=False)
                ]
            }
        )


def serving(server, key, monkeypatch):
    monkeypatch.setenv(f"REGIMEWATCH_{key}_URL", server.url)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()
    assert not server.faults


@pytest.fixture
def plausible(monkeypatch):
    monkeypatch.setenv("PLAUSIBLE_API_KEY", KEY)
    yield from serving(Plausible(), "PLAUSIBLE", monkeypatch)


@pytest.fixture
def matomo(monkeypatch):
    monkeypatch.setenv("MATOMO_TOKEN_AUTH", KEY)
    yield from serving(Matomo(), "MATOMO", monkeypatch)


@pytest.fixture
def wikipedia(monkeypatch):
    yield from serving(Wikimedia(), "WIKIPEDIA", monkeypatch)
