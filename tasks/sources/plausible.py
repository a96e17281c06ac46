"""Plausible, in its cloud or self-hosted, through version 2 of its Stats API."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.base import FilePath
from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.queries import Answer, Query, paged, pattern_of
from regimewatch.tasks.sources.analytics.service import Service
from regimewatch.tasks.sources.secrets import secret

_PAGE = 10_000
# It samples, without saying so, from about 25 million events in a range. A visitor makes a few.
_SAMPLED_FROM = 5_000_000


class PlausibleSource(Service):
    """A site in Plausible."""

    key: ClassVar = "plausible"
    title: ClassVar = "Plausible"
    home: ClassVar = "https://plausible.io"
    usual_delay: ClassVar = 2  # whatever the site's time zone, that day and its visits are over
    metric_names: ClassVar = {"users": "visitors", "sessions": "visits", "views": "pageviews"}
    dimension_names: ClassVar = {
        "page": "event:page",
        "landing_page": "visit:entry_page",
        "channel": "visit:channel",
        "source": "visit:source",
        "medium": "visit:utm_medium",
        "campaign": "visit:utm_campaign",
        "device": "visit:device",
        "country": "visit:country_name",
        "browser": "visit:browser",
        "os": "visit:os",
        "host": "event:hostname",
        "event": "event:goal",
    }

    plausible: Annotated[str, AfterValidator(lambda site: site.split("://")[-1].strip("/ "))]
    url: str | None = None
    key_file: FilePath | None = None

    def log_in(self, client: Client) -> None:
        if not (key := secret(self.key_file, "PLAUSIBLE_API_KEY")):
            raise InputError(
                "Plausible needs a key. Make one for the Stats API under Account settings, "
                "API keys, and put it in PLAUSIBLE_API_KEY."
            )
        client.secrets.append(key)
        client.login = lambda: {"Authorization": f"Bearer {key}"}

    def advice(self, refused: Refused) -> str | None:
        return {
            401: f"Plausible refused the key for {self.site}. Check PLAUSIBLE_API_KEY, and that "
            "the key's account has a site of exactly that name.",
            402: "This Plausible plan has no Stats API, or has lapsed. It takes the Business plan.",
        }.get(refused.status)

    def ask(self, client: Client, query: Query) -> Answer:
        answer = paged(self.title, query, partial(self._page, client, query))
        # Sampling moves a total very little, but it can lose a small page altogether.
        is_large = answer.rows[query.metrics[0]].sum() > _SAMPLED_FROM
        is_halvable = bool(query.dimensions) and query.first < query.last
        return replace(answer, is_sampled=bool(is_large and is_halvable))

    def _page(self, client: Client, query: Query, offset: int) -> Answer:
        names = ["time:day", *query.dimensions]
        body = {
            "site_id": self.plausible,
            "date_range": [str(query.first), str(query.last)],
            "metrics": query.metrics,
            "dimensions": names,
            "filters": [_one_of(name, kept) for name, kept in query.filters.items()],
            "order_by": [[name, "asc"] for name in names],
            "include": {"imports": True, "total_rows": True},
            "pagination": {"limit": _PAGE, "offset": offset},
        }
        reply = client.ask("POST", "/api/v2/query", json=body)
        rows = ([*row["dimensions"], *map(_number, row["metrics"])] for row in reply["results"])
        return Answer(query.table(rows), length=reply.get("meta", {}).get("total_rows"))


def _one_of(name: str, kept: tuple[str, ...]) -> list[Any]:
    if any(value.endswith("*") for value in kept):
        return ["matches", name, [pattern_of(kept)]]
    return ["is", name, kept]


def _number(metric: Any) -> Any:
    return metric["value"] if isinstance(metric, dict) else metric  # revenue has a currency
