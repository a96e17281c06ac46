"""Google Search Console's performance report."""

from datetime import date
from functools import partial
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import quote

from pydantic import AfterValidator, field_validator

from regimewatch.tasks.sources.analytics.client import Client
from regimewatch.tasks.sources.analytics.google import GoogleService
from regimewatch.tasks.sources.analytics.queries import Answer, Query, paged, pattern_of

_PAGE = 25_000
_ROWS_A_DAY = 50_000  # it keeps no more


def _property(name: str) -> str:
    """As the API spells it: a whole domain, or a URL that ends in a slash."""
    name = name.strip()
    if "://" in name:
        return name.removesuffix("/") + "/"
    return "sc-domain:" + name.removeprefix("sc-domain:")


class SearchConsoleSource(GoogleService):
    """A Search Console property."""

    key: ClassVar = "search_console"
    title: ClassVar = "Search Console"
    home: ClassVar = "https://searchconsole.googleapis.com"
    scope: ClassVar = "webmasters.readonly"
    api: ClassVar = "Google Search Console API"
    access: ClassVar = "under Settings, Users and permissions, and name the property as it is there"
    usual_delay: ClassVar = 2  # or longer, as each reply says
    patience: ClassVar = 3
    history: ClassVar = 500  # a little over its 16 months
    longest_window: ClassVar = 31  # long ranges by page use up its load quota
    metric_names: ClassVar = {name: name for name in ("clicks", "impressions", "ctr", "position")}
    dimension_names: ClassVar = {name: name for name in ("page", "query", "country", "device")}

    search_console: Annotated[str, AfterValidator(_property)]
    search_type: Literal["web", "image", "video", "news", "discover", "googleNews"] = "web"

    @field_validator("metric")
    @classmethod
    def _check_metric(cls, metric: Any) -> Any:
        names = [metric] if isinstance(metric, str) else metric
        if not {name.lower() for name in names} <= cls.metric_names.keys():
            raise ValueError(f"choose from: {', '.join(cls.metric_names)}.")
        return metric

    @property
    def site(self) -> str:
        return self.search_console + ("" if self.search_type == "web" else f" ({self.search_type})")

    def ask(self, client: Client, query: Query) -> Answer:
        answer = paged(self.title, query, partial(self._page, client, query))
        is_capped = (answer.rows["date"].value_counts() >= _ROWS_A_DAY).any()
        # Rare queries are kept private, and so are their clicks once pages are split any further.
        names = {*query.dimensions, *query.filters}
        is_private = "query" in query.dimensions or ("page" in query.dimensions and len(names) > 1)
        return Answer(
            answer.rows,
            withholds=bool(is_capped or is_private),
            zone="America/Los_Angeles",
            first_unfinished=answer.first_unfinished,
        )

    def _page(self, client: Client, query: Query, offset: int) -> Answer:
        body: dict[str, Any] = {
            "startDate": str(query.first),
            "endDate": str(query.last),
            "dimensions": ["date", *query.dimensions],
            "type": self.search_type,
            "dataState": "all",  # only then does it say which days are unfinished
            "rowLimit": _PAGE,
            "startRow": offset,
        }
        if filters := [_one_of(name, kept) for name, kept in query.filters.items()]:
            body["dimensionFilterGroups"] = [{"filters": filters}]
        path = f"/webmasters/v3/sites/{quote(self.search_console, safe='')}/searchAnalytics/query"
        reply = client.ask("POST", path, json=body)
        rows = reply.get("rows", ())
        unfinished = reply.get("metadata", {}).get("firstIncompleteDate")
        return Answer(
            query.table([*row["keys"], *(row.get(m, 0) for m in query.metrics)] for row in rows),
            first_unfinished=date.fromisoformat(unfinished) if unfinished else None,
        )


def _one_of(name: str, kept: tuple[str, ...]) -> dict[str, str]:
    if name in ("country", "device") and len(kept) == 1:
        return {"dimension": name, "operator": "equals", "expression": kept[0]}
    host = "(?:[a-z]+://[^/]+)?" if name == "page" else ""  # its pages are whole URLs
    return {"dimension": name, "operator": "includingRegex", "expression": pattern_of(kept, host)}
