"""The daily views of a page on Wikipedia or one of its sister sites. They need no account."""

import re
from itertools import product
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import quote, unquote

from pydantic import AfterValidator, model_validator

from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.queries import Answer, Query
from regimewatch.tasks.sources.analytics.service import Service

_CHOICES = {
    "access": ("desktop", "mobile-web", "mobile-app"),
    "agent": ("user", "spider", "automated"),
}
_EARLIEST = "20150701"
_URL = re.compile(r"https?://([\w.-]+)/wiki/([^?#]+).*")
_ON_A_SITE = re.compile(r"([a-z-]+)(?:\.m)?\.(wik[a-z]+|mediawiki)(?:\.org)?/(.+)")


def _page(name: str) -> str:
    """As "en.wikipedia/Gold_standard", from that, a URL, or a title on the English Wikipedia."""
    if url := _URL.fullmatch(name := name.strip()):
        name = f"{url[1]}/{unquote(url[2])}"
    found = _ON_A_SITE.fullmatch(name)
    language, site, title = found.groups() if found else ("en", "wikipedia", name)
    if not title or "://" in title:
        raise ValueError('it should be a page, such as "en.wikipedia/Gold", or its URL.')
    if site != "wiktionary":  # elsewhere, a title that starts in lower case gets no views
        title = title[0].upper() + title[1:]
    return f"{language}.{site}/{title.replace(' ', '_')}"


class WikipediaSource(Service):
    """A page's views by people, as against crawlers."""

    key: ClassVar = "wikipedia"
    title: ClassVar = "Wikimedia"
    home: ClassVar = "https://wikimedia.org"
    usual_delay: ClassVar = 1  # a day is loaded whole or not at all
    patience: ClassVar = 2
    metric_names: ClassVar = {"views": "views"}
    dimension_names: ClassVar = {"device": "access", "agent": "agent"}

    wikipedia: Annotated[str, AfterValidator(_page)]
    contact: str | None = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.metric not in (None, "views"):
            raise ValueError("the only metric is views.")
        if not {*self.dimensions(), *self.filters()} <= _CHOICES.keys():
            raise ValueError("a page can be split, or filtered, by device and agent.")
        for name, kept in self.filters().items():
            if not set(kept) <= set(_CHOICES[name]):
                raise ValueError(f"{name} is one of: {', '.join(_CHOICES[name])}.")
        return self

    def log_in(self, client: Client) -> None:
        about = "; ".join(filter(None, ("daily page views", self.contact)))
        client.login = lambda: {"User-Agent": f"{client.session.headers['User-Agent']!s} ({about})"}

    def advice(self, refused: Refused) -> str | None:
        wish = 'Wikimedia wants to know who is asking. Set contact = "you@example.com".'
        return wish if refused.status == 403 and not self.contact else None

    def ask(self, client: Client, query: Query) -> Answer:
        usual = {"access": ("all-access",), "agent": ("user",)}
        if "agent" in self.dimensions():
            usual["agent"] = ("all-agents",)
        wanted = usual | {name: _CHOICES[name] for name in query.dimensions} | dict(query.filters)
        rows = []
        for access, agent in product(wanted["access"], wanted["agent"]):
            labels = [{"access": access, "agent": agent}[name] for name in query.dimensions]
            items = self._items(client, query, f"{access}/{agent}")
            rows += [[item["timestamp"][:8], *labels, item["views"]] for item in items]
        return Answer(query.table(rows), zone="UTC")

    def _items(self, client: Client, query: Query, who: str) -> Any:
        project, _, title = self.wikipedia.partition("/")
        days = f"{max(f'{query.first:%Y%m%d}', _EARLIEST)}/{query.last:%Y%m%d}"
        path = f"per-article/{project}/{who}/{quote(title, safe='')}/daily/{days}"
        try:
            return client.ask("GET", f"/api/rest_v1/metrics/pageviews/{path}")["items"]
        except Refused as refused:
            if refused.status == 404:  # no views, or none loaded yet
                return []
            raise
