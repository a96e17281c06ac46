"""What the report says, read without a browser."""

import json
import re
from html import unescape

import pandas as pd
import pytest

from regimewatch.storage.database import locked
from regimewatch.storage.errors import StorageError
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.present.report.page import MOST_CARDS, write_report
from tests.support.nights import BLOG, Project, visits


def text(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


class Page:
    def __init__(self, path):
        self.html = path.read_text(encoding="utf-8")
        self.headline = text(re.search(r"<h1>(.*?)</h1>", self.html)[1])
        found = re.findall(r'<section class="news (\w+)">.*?</h2>(.*?)</section>', self.html, re.S)
        self.news = {state: text(body) for state, body in found}
        found = re.findall(r'class="card watch".*?<h2>(.*?) <span(.*?)</section>', self.html, re.S)
        self.cards = {unescape(name): text(body) for name, body in found}

    @property
    def states(self):
        rows = json.loads(re.search(r'id="rows">(.*?)</script>', self.html)[1])
        return {row["watch"]: row["state"] for row in rows}


@pytest.fixture
def after(report_after):
    return lambda statement: Page(report_after(statement))


def test_the_top_tells_what_is_new_stale_and_failed(eventful):
    page = Page(eventful.folder / "regimes.html")
    assert page.headline == "1 new change, 1 failure, 1 stale source"
    assert re.match(r"blog fell (4[7-9]|5[0-3])%, from .* on 19 Jul 2024", page.news["new"])
    assert page.news["stale"] == "<script> has no value since 9 Apr 2024."
    assert page.news["failed"].startswith("broken: export.csv")
    expected = {"blog": "new", "<script>": "stale", "gold": "steady", "later": "waiting"}
    assert expected.items() <= page.states.items()


def test_correlations_say_what_they_can_tell(eventful):
    cards = Page(eventful.folder / "regimes.html").cards
    assert "have tended to go the same way" in cards["gold"]
    assert "It says nothing of where they drift" in cards["gold"]
    assert "is no evidence of a link" in cards["eras"]


def test_a_known_change_is_no_longer_new_and_shows_its_note(after):
    page = after("UPDATE changepoints SET acknowledged_at = now(), note = 'moved <i>host'")
    assert page.headline.startswith("No new change")
    assert page.news["recent"].endswith("Marked as known: moved <i>host")


@pytest.mark.parametrize(
    ("update", "state"),
    [
        ("status = 'provisional', confirmed_on = NULL", "provisional"),
        ("status = 'retracted', retracted_on = '2024-08-10'", "retracted"),
        ("confirmed_on = '2024-08-01', acknowledged_at = now()", "recent"),
        ("confirmed_on = '2024-07-22'", "down"),
        ("confirmed_on = '2024-07-22', acknowledged_at = now()", "steady"),
        ("status = 'retracted', retracted_on = '2024-08-10', confirmed_on = NULL", "steady"),
    ],
)
def test_a_change_is_told_by_its_status_and_age(after, update, state):
    page = after(f"UPDATE changepoints SET {update} WHERE watch = 'blog'")
    assert page.states["blog"] == state
    assert set(page.news) == {"failed", "stale", state} - {"steady"}


def test_a_failed_watch_shows_its_earlier_fit_as_such(after):
    page = after(
        "UPDATE outcomes SET status = 'failed', message = 'Too few.' "
        "WHERE watch = 'gold' AND run_id = 2"
    )
    assert page.states["gold"] == "failed"
    assert "This is an earlier fit, with data to 10 Jul 2024. Too few." in page.cards["gold"]


def test_a_removed_watch_is_left_out(after):
    page = after("DELETE FROM outcomes WHERE watch = 'blog' AND run_id = 2")
    assert "blog" not in {**page.states, **page.cards}
    assert "new" not in page.news


def test_pages_that_move_together_are_one_entry_and_get_the_details(crowded):
    page = Page(crowded.folder / "regimes.html")
    assert page.headline == "1 new change"
    assert page.news["new"].endswith("The same event covers 4 other pages of site.")
    assert (len(page.states), len(page.cards)) == (60, MOST_CARDS)
    assert set(list(page.cards)[:5]) == {f"site/page {i}" for i in range(50, 55)}


def test_the_command_gives_any_watch_its_details(crowded):
    assert "site/page 9" not in Page(crowded.folder / "regimes.html").cards
    done = crowded.command("report", "--watch", "site/page 9", "--output", "out/one.html")
    assert (done.returncode, done.stderr) == (0, "")
    assert next(iter(Page(crowded.folder / "out/one.html").cards)) == "site/page 9"


def test_the_command_cannot_overwrite_the_database(crowded):
    done = crowded.command("report", "--output", "regimes.duckdb")
    assert done.returncode == 2
    assert crowded.sql("SELECT count(*) FROM runs") == [(2,)]


def test_an_unknown_watch_is_refused_and_the_old_report_stays(crowded, tmp_path):
    target = tmp_path / "report.html"
    target.write_text("yesterday's")
    with pytest.raises(SettingsError, match="site/page 9"):
        write_report(crowded.database, target, ["site/pag 9"])
    assert target.read_text() == "yesterday's"


def test_a_database_without_nights_is_explained(tmp_path):
    with locked(tmp_path / "empty.duckdb", create=True) as store, store.transaction():
        pass
    with pytest.raises(StorageError, match="no night yet"):
        write_report(store.path, tmp_path / "report.html")


def test_a_night_without_data_has_a_report(tmp_path):
    project = Project(tmp_path, BLOG)
    (tmp_path / "blog").mkdir()
    page = Page(project.night("2024-01-01").report)
    assert (page.headline, page.cards) == ("No new change", {})
    assert "1 waiting for data" in page.html


@pytest.mark.parametrize("values", [[0] * 40, [7] * 40, [3, 5]], ids=["zero", "flat", "short"])
def test_dull_series_have_a_card(tmp_path, values):
    project = Project(tmp_path, BLOG)
    project.export(pd.Series(values, visits((len(values), 1)).index, name="Users"))
    assert "Mean per day" in Page(project.night("2024-02-15").report).cards["blog"]
