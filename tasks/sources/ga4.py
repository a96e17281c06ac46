"""Google Analytics 4, through its Data API."""

from datetime import date, timedelta
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.analytics.client import Client
from regimewatch.tasks.sources.analytics.google import GoogleService
from regimewatch.tasks.sources.analytics.queries import Answer, Query, paged

_PAGE = 100_000  # rows. 250,000 are allowed, but take much more memory to parse
_EARLIEST = date(2015, 8, 14)  # it refuses a range that starts before
_OTHERS = "(other)"


class Ga4Source(GoogleService):
    """A GA4 property."""

    key: ClassVar = "ga4"
    title: ClassVar = "GA4"
    home: ClassVar = "https://analyticsdata.googleapis.com"
    scope: ClassVar = "analytics.readonly"
    api: ClassVar = "Google Analytics Data API"
    access: ClassVar = "as a Viewer, under Admin, Property access management"
    usual_delay: ClassVar = 3  # figures move for 48 hours after the day ends
    metric_names: ClassVar = {
        "sessions": "sessions",
        "users": "activeUsers",
        "views": "screenPageViews",
        "total_users": "totalUsers",
        "new_users": "newUsers",
        "engaged_sessions": "engagedSessions",
        "key_events": "keyEvents",
        "events": "eventCount",
        "revenue": "totalRevenue",
    }
    dimension_names: ClassVar = {
        "page": "pagePath",
        "landing_page": "landingPage",
        "channel": "sessionDefaultChannelGroup",
        "source": "sessionSource",
        "medium": "sessionMedium",
        "campaign": "sessionCampaignName",
        "device": "deviceCategory",
        "country": "country",
        "browser": "browser",
        "os": "operatingSystem",
        "host": "hostName",
        "event": "eventName",
    }

    ga4: Annotated[
        str,
        BeforeValidator(lambda given: str(given).removeprefix("properties/")),
        base.identifier(r"\d+", "the property's number, from Admin, Property details, not G-..."),
    ]

    def ask(self, client: Client, query: Query) -> Answer:
        client.forgets_failures = False  # they count against an hourly quota
        return paged(self.title, query, partial(self._page, client, query))

    def _page(self, client: Client, query: Query, offset: int) -> Answer:
        names = ("date", *query.dimensions)
        first, last = max(query.first, _EARLIEST), max(query.last, _EARLIEST)
        body = {
            "dateRanges": [{"startDate": str(first), "endDate": str(last)}],
            "dimensions": [{"name": name} for name in names],
            "metrics": [{"name": name} for name in query.metrics],
            "orderBys": [{"dimension": {"dimensionName": name}} for name in names],
            "limit": str(_PAGE),
            "offset": str(offset),
            "returnPropertyQuota": True,
        }
        if conditions := [_one_of(name, kept) for name, kept in query.filters.items()]:
            body["dimensionFilter"] = {"andGroup": {"expressions": conditions}}
        reply = client.ask("POST", f"/v1beta/properties/{self.ga4}:runReport", json=body)
        _mind_quota(client, reply.get("propertyQuota", {}))
        return _answer(query, reply)


def _one_of(name: str, kept: tuple[str, ...]) -> dict[str, Any]:
    tests = [
        {"value": value.removesuffix("*"), "caseSensitive": True}
        | {"matchType": "BEGINS_WITH" if value.endswith("*") else "EXACT"}
        for value in kept
    ]
    filters = [{"filter": {"fieldName": name, "stringFilter": test}} for test in tests]
    return {"orGroup": {"expressions": filters}}


def _mind_quota(client: Client, quotas: dict[str, dict[str, int]]) -> None:
    """Stop short of a quota: once one is spent, the property's other users are refused too."""
    for name, quota in quotas.items():
        if name.startswith("tokens") and quota.get("remaining", 0) < 2 * quota.get("consumed", 0):
            client.turn.closed = "GA4's quota is nearly used up."


def _answer(query: Query, reply: dict[str, Any]) -> Answer:
    about = reply.get("metadata", {})
    if about.get("schemaRestrictionResponse", {}).get("activeMetricRestrictions"):
        raise InputError("GA4 hides this metric. Lift the account's cost or revenue restriction.")
    cells = (row["dimensionValues"] + row["metricValues"] for row in reply.get("rows", ()))
    texts = ([cell.get("value", "") for cell in row] for row in cells)
    rows = query.table([None if text == _OTHERS else text for text in row] for row in texts)
    # Where the "(other)" rows are in sight, they tell which days have lost something.
    is_hidden = query.filters or (query.dimensions and not rows.isna().any(axis=None))
    return Answer(
        rows,
        withholds=bool(
            about.get("subjectToThresholding")
            or (about.get("dataLossFromOtherRow") and is_hidden)
            or rows["date"].isna().any()
        ),
        is_sampled=any(
            int(sample.get("samplesReadCount", 0)) < int(sample.get("samplingSpaceSize", 1))
            for sample in about.get("samplingMetadatas", ())
        ),
        unknown=_truncated(query, about),
        zone=about.get("timeZone"),
        length=reply.get("rowCount"),
    )


def _truncated(query: Query, about: dict[str, Any]) -> tuple[tuple[date, date], ...]:
    spans = [(query.first, query.last)] if about.get("emptyReason") else []
    for reason in about.get("dataTruncationReasons", ()):
        if day := reason.get("dataTruncationDate"):
            spans.append((query.first, date.fromisoformat(day) - timedelta(1)))
        for span in reason.get("dataTruncationDateRanges", ()):
            spans.append(
                (date.fromisoformat(span["startDate"]), date.fromisoformat(span["endDate"]))
            )
    return tuple(spans)
