import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from regimewatch.models.simulate import market_pair
from regimewatch.models.simulated_shop import Mishap, shop
from regimewatch.storage.database import writing
from regimewatch.tasks.present.report.page import write_report
from tests.support.nights import Project, visits

HOSTILE = '<script>alert(1)</script><a href="x">%{y} {{ 7*7 }} &amp;'

SETTINGS = """
[series.blog]
files = "blog/*.csv"
[series."<script>"]
files = "old/*.csv"
[series.site]
files = "site/*.csv"
columns = "*"
[series.gold]
files = "market/*.csv"
column = "price"
[series."<b>yield"]
files = "market/*.csv"
column = "rate"
[series.broken]
files = "broken/*.csv"
[series.later]
files = "later/*.csv"

[watch.blog]
series = "blog"
[watch."<script>"]
series = "<script>"
[watch.site]
series = "site"
[watch.gold]
series = "gold"
against = "<b>yield"
[watch.eras]
series = "gold"
against = "<b>yield"
basis = "levels"
blocks = 2
[watch.later]
series = "later"
"""


@pytest.fixture(scope="session")
def eventful(tmp_path_factory):
    """Two nights, the last with a new change, a stale source and a failed one."""
    project = Project(tmp_path_factory.mktemp("eventful"), SETTINGS)
    blog = visits((200, 1000), (40, 500))
    project.export(blog)
    project.export(visits((100, 50)), "old/export.csv")
    pages = {HOSTILE: visits((100, 300), (140, 900), seed=1), "/quiet": visits((240, 20), seed=2)}
    project.export(pd.DataFrame(pages), "site/export.csv")
    pair = market_pair(0, 800, {0: -0.7, 400: 0.6}, start="2021-08-02")
    project.export(pd.concat(pair, axis=1), "market/prices.csv")
    for empty in ("broken", "later"):
        (project.folder / empty).mkdir()
    project.night("2024-07-10")
    project.export(pd.Series(["no dates", "or numbers"]), "broken/export.csv")
    project.night("2024-08-10")
    return project


@pytest.fixture
def report_after(eventful, tmp_path):
    """The report of a project's database, once some SQL has changed a copy of it."""

    def report(statement, project=eventful):
        database = shutil.copy(project.database, tmp_path / "copy.duckdb")
        with writing(database) as db:
            db.execute(statement)
        write_report(database, tmp_path / "report.html")
        return tmp_path / "report.html"

    return report


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """Sixty pages, of which five have just fallen together."""
    settings = '[series.site]\nfiles = "site/*.csv"\ncolumns = "*"\n[watch.site]\nseries = "site"'
    project = Project(tmp_path_factory.mktemp("crowded"), settings)
    pages = {
        f"page {i}": visits((200, 1000), (40, 400 if 50 <= i < 55 else 1000), seed=i)
        for i in range(60)
    }
    project.export(pd.DataFrame(pages), "site/export.csv")
    project.night("2024-07-10")
    project.night("2024-08-10")
    return project


SHOP = """
[series.shop]
files = "shop/*.csv"
column = "sessions"
split_by = ["channel", "device", "page"]
[watch.shop]
series = "shop"
[calendar]
events = "events.csv"
"""


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """A shop whose tracking failed for two days, and which then lost its mobile search traffic.

    earlier.html is the report of the night before the last.
    """
    project = Project(tmp_path_factory.mktemp("troubled"), SHOP)
    search = {"channel": "Organic Search", "device": "mobile"}
    mishaps = [Mishap({}, 190, 192, 0.02), Mishap(search, 205, None, 0.3)]
    days = pd.date_range("2024-01-01", periods=225)
    project.export(shop(1, days, mishaps, {"products": 2, "docs": 2}), "shop/export.csv")
    (project.folder / "events.csv").write_text("date,name\n2024-07-23,Release 4.2\n")
    for night in ("2024-07-05", "2024-07-14", "2024-08-02"):
        shutil.copy(project.night(night).report, project.folder / "earlier.html")
    project.night("2024-08-04")
    return project


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("put Chromium on the PATH to test the report in a browser")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails on any error, dialog, or request for another file."""
    troubles = []

    def open_report(path, link="", **context):
        page = browser.new_page(offline=True, **context)
        page.set_default_timeout(60_000)
        page.on("console", lambda m: m.type in ("error", "warning") and troubles.append(m.text))
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda r: r.url.startswith((path.as_uri(), "blob:")) or troubles.append(r.url),
        )
        page.goto(path.as_uri() + link)
        page.locator("#watches [aria-sort], #view h2").first.wait_for(state="attached")
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert troubles == []
