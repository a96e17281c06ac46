"""Matomo, through its Reporting API."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import quote

from pydantic import BeforeValidator, model_validator

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.base import FilePath
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.queries import Answer, Query
from regimewatch.tasks.sources.analytics.service import Service
from regimewatch.tasks.sources.secrets import secret

_REPORTS = {  # by the name that a dimension has in a segment
    "pageUrl": "Actions.getPageUrls",
    "referrerType": "Referrers.getReferrerType",
    "deviceType": "DevicesDetection.getType",
    "countryCode": "UserCountry.getCountry",
    "browserCode": "DevicesDetection.getBrowsers",
}
_VIEWS = "nb_pageviews"
_OTHERS = re.compile(r"-1|(.*(/| - ))?Others")  # the last row of a table that was cut


class MatomoSource(Service):
    """A site in Matomo."""

    key: ClassVar = "matomo"
    title: ClassVar = "Matomo"
    usual_delay: ClassVar = 2  # a server may archive a day only once, some hours after it ends
    patience: ClassVar = 1
    history: ClassVar = 1100  # the server may have to archive each day that is asked for
    longest_window: ClassVar = 31
    metric_names: ClassVar = {
        "sessions": "nb_visits",
        "users": "nb_uniq_visitors",
        "views": _VIEWS,
        "actions": "nb_actions",
    }
    dimension_names: ClassVar = dict(
        zip(("page", "channel", "device", "country", "browser"), _REPORTS, strict=True)
    )

    matomo: Annotated[
        str, BeforeValidator(str), base.identifier(r"\d+", "the site's number, idSite in its URL")
    ]
    url: str | None = None
    key_file: FilePath | None = None

    @model_validator(mode="after")
    def _check_reports(self) -> Self:
        if not set(self.dimensions()) <= _REPORTS.keys():
            raise ValueError(f"Matomo can be split by: {', '.join(self.dimension_names)}.")
        return self

    def log_in(self, client: Client) -> None:
        client.secrets.append(self._token())

    def _token(self) -> str:
        return secret(self.key_file, "MATOMO_TOKEN_AUTH", "MATOMO_TOKEN")

    def advice(self, refused: Refused) -> str | None:
        if refused.status in (401, 403) or re.search("access|token|authenticat", refused.said):
            return (
                f"Matomo denies access to site {self.site}. As a user who may view it, make a "
                "token under Administration, Personal, Security, and put it in MATOMO_TOKEN_AUTH."
            )
        return None

    def ask(self, client: Client, query: Query) -> Answer:
        segment = [",".join(_test(name, v) for v in kept) for name, kept in query.filters.items()]
        return Answer(query.table(self._rows(client, query, segment)))

    def _rows(self, client: Client, query: Query, segment: list[str]) -> Iterator[list[Any]]:
        if not query.dimensions:
            method = "VisitsSummary.get" if _VIEWS not in query.metrics else "API.get"  # it has all
            for day, row in self._report(client, query, method, segment).items():
                if row:  # a day without visits is an empty list
                    yield [day, *_numbers(row, query)]
            return
        # A report has one dimension. Each further one is asked for within each row's segment.
        first, *rest = query.dimensions
        within = {}
        for day, rows in self._report(client, query, _REPORTS[first], segment).items():
            for row in rows:
                label = None if _is_others(row, rows) else str(row["label"]).strip()
                if rest and label is not None and row.get("segment"):
                    within[row["segment"]] = label
                else:
                    labels = [None] * len(query.dimensions) if rest else [label]
                    yield [day, *labels, *_numbers(row, query)]
        inner = replace(query, dimensions=tuple(rest))
        for test, label in within.items():
            for day, *cells in self._rows(client, inner, [*segment, test]):
                yield [day, label, *cells]

    def _report(self, client: Client, query: Query, method: str, segment: list[str]) -> Any:
        form = {"module": "API", "method": method, "idSite": self.matomo, "format": "json"}
        form |= {"period": "day", "date": f"{query.first},{query.last}", "filter_limit": "-1"}
        form |= {"language": "en", "format_metrics": "0"}
        form |= {"flat": "1"} if method == _REPORTS["pageUrl"] else {}
        form |= {"segment": ";".join(segment)} if segment else {}
        form |= {"token_auth": token} if (token := self._token()) else {}
        path = "" if client.address.endswith(".php") else "/index.php"
        reply = client.ask("POST", path, data=form) or {}
        if reply.get("result") == "error":  # often with the status 200
            raise client.refusal(200, reply)
        return reply


def _test(name: str, value: str) -> str:
    return name + ("=^" if value.endswith("*") else "==") + quote(value.removesuffix("*"), safe="")


def _is_others(row: dict[str, Any], rows: list[dict[str, Any]]) -> bool:
    if "url" in row:
        return False
    return bool(row.get("is_summary") or "url" in rows[0] or _OTHERS.fullmatch(str(row["label"])))


def _numbers(row: dict[str, Any], query: Query) -> list[Any]:
    if row.get("nb_visits") == 0:  # it lists every kind of device, even unseen
        return [0] * len(query.metrics)
    row = {_VIEWS: row["nb_hits"]} | row if "nb_hits" in row else row
    if absent := [metric for metric in query.metrics if metric not in row]:
        counts = ", ".join(name for name in row if name.startswith("nb_"))
        raise InputError(
            f"This report of Matomo's has no {absent[0]}. Set metric to one of: {counts}."
        )
    return [row[metric] for metric in query.metrics]
