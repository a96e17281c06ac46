"""The weekly message, and the links that messages have to the report."""

import re

import pandas as pd
import pytest

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from tests.support.nights import BLOG, Project, visits

URL = "https://example.org/regimes.html"
SITE = '[series.site]\nfiles = "site/*.csv"\ncolumns = "*"\n[watch.site]\nseries = "site"'


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """The messages of some nights. 3 Feb 2025 is a Monday, and the blog halves on 25 Jan."""
    settings = f'weekly = "Monday"\nreport_url = "{URL}"\n{BLOG}{SITE}'
    project = Project(tmp_path_factory.mktemp("weekly"), settings)
    project.export(blog := visits((390, 1000), (30, 500)).drop("2025-02-08"))
    days = blog.index[-100:]
    pages = pd.DataFrame({"*a*": 200 + days.day % 3, "b": 50 + days.day % 2}, days)
    pages.loc["2025-02-01", "*a*"] += 700
    project.export(pages, "site/export.csv")
    nights = ["2025-01-22", "2025-02-03", "2025-02-03", "2025-02-04", "2025-02-12"]
    return project, blog, [project.night(night).messages for night in nights]


def weekly(messages):
    return [message for message in messages if message.alerts[0].kind == "weekly"]


def test_it_comes_once_a_week_on_its_day_or_after_a_missed_night(told):
    assert [len(weekly(night)) for night in told[2]] == [0, 1, 0, 0, 1]


def test_it_has_open_incidents_movers_and_the_same_week_last_year(told):
    _, blog, nights = told
    [message] = weekly(nights[1])
    week, before, year_ago = (
        blog[:end][-7:].mean() for end in ("2025-02-03", "2025-01-27", "2024-02-05")
    )
    assert message.title == "Regimewatch's week: 1 open incident"
    assert re.search(r"• Users on blog fell \d+%, since 25 Jan 2025. About", message.text)
    assert (
        f"• blog: {week:.0f} a day in the week to 3 Feb 2025, down {1 - week / before:.0%} on "
        f"the week before, down {1 - week / year_ago:.0%} on a year earlier."
    ) in message.text
    movers = message.text.partition("Largest movers:\n")[2].splitlines()[:-1]
    assert [line[:20] for line in movers] == ["• site/＊a＊: 301 a da"]


def test_a_mover_is_called_by_its_segment(tmp_path):
    project = Project(
        tmp_path, 'weekly = "monday"\n' + SITE.replace('columns = "*"', 'split_by = "Page"')
    )
    pages = pd.DataFrame({"/docs/a": visits((57, 200), (7, 300)), "/b": visits((64, 2000), seed=1)})
    project.export(
        pages.melt(var_name="Page", value_name="Views", ignore_index=False), "site/a.csv"
    )
    [message] = weekly(project.night("2024-03-04").messages)
    assert "\n• site, for the page /docs/a: " in message.text and "//" not in message.text


def test_a_week_with_a_gap_is_set_against_the_same_weekdays(told):
    [message] = weekly(told[2][-1])
    moved = re.search(r"blog: .*, (?:(?:up|down) (\d+)% on|level with) the", message.text)
    assert int(moved[1] or 0) < 8


def test_messages_link_to_their_incident_or_to_the_first_page(told):
    project, _, nights = told
    [(incident,)] = project.sql("SELECT incident_id FROM tracked_incidents WHERE watch = 'blog'")
    ends = [message.text.splitlines()[-1] for message in nights[1]]
    assert ends == [f"In the report: {URL}#incident={incident}", f"In the report: {URL}"]
    assert project.sql(f"SELECT bool_and(contains(body, '{URL}')) FROM messages") == [(True,)]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ('report_url = "regimes.html"', "begins with https://"),
        (f'report_url = "{URL}#top"', "no # or space"),
        ('report_url = "https://me:secret@example.org/"', "password"),
        ("weekly = true", "'monday'"),
    ],
)
def test_a_wrong_setting_is_explained(tmp_path, line, error):
    with pytest.raises(SettingsError, match=error):
        load_settings(Project(tmp_path, line).config)
