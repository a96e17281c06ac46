"""What the report says, read without a browser."""

import json
import re
import zlib
from base64 import b64decode
from html import unescape

import pandas as pd
import pytest

from regimewatch.storage.connection import connect
from regimewatch.storage.database import locked
from regimewatch.storage.errors import StorageError
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.present.report import page as report
from regimewatch.tasks.present.report.page import write_report
from tests.support.docs import ROOT
from tests.support.nights import BLOG, Project, visits


def text(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html.replace("</td>", " "))).split())


class Page:
    def __init__(self, path):
        self.html = path.read_text(encoding="utf-8")
        self.headline = text(re.search(r"<h1>(.*?)</h1>", self.html)[1])
        found = re.findall(r'<section class="news (\w+)">.*?</h2>(.*?)</section>', self.html, re.S)
        self.news = {state: text(body) for state, body in found}
        self.briefs = list(map(text, re.findall(r"<article.*?</article>", self.html, re.S)))
        packed = re.findall(r'id="packed-((?:rows|bundle).*?)">(.*?)<', self.html)
        rows, *bundles = (json.loads(zlib.decompress(b64decode(each))) for _, each in packed)
        self.rows = {row["watch"]: row for row in rows}
        self.states = {name: " ".join(row["states"]) for name, row in self.rows.items()}
        self.details = {name: own for bundle in bundles for name, own in bundle.items()}
        self.cards = {name: text(own["view"]) for name, own in self.details.items()}


@pytest.fixture
def after(report_after):
    return lambda statement: Page(report_after(statement))


def test_the_top_tells_what_is_new_stale_and_failed(eventful):
    page = Page(eventful.folder / "regimes.html")
    assert page.headline == "1 new change, 1 open incident, 1 failure, 1 stale source"
    assert re.search(r"blog fell (4[7-9]|5[0-3])%.* on 19 Jul 2024", page.briefs[0])
    assert page.news["stale"] == "<script> has no value since 9 Apr 2024."
    assert page.news["failed"].startswith("broken: export.csv")
    expected = {"blog": "new down", "<script>": "stale", "gold": "steady", "later": "waiting"}
    assert expected.items() <= page.states.items()


def test_correlations_say_what_they_can_tell(eventful):
    cards = Page(eventful.folder / "regimes.html").cards
    assert "have tended to go the same way" in cards["gold"]
    assert "It says nothing of where they drift" in cards["gold"]
    assert "is no evidence of a link" in cards["eras"]


def test_a_known_change_is_no_longer_new_and_shows_its_note(after):
    page = after("UPDATE changepoints SET acknowledged_at = now(), note = 'moved <i>host'")
    assert page.headline.startswith("No new change")
    assert page.briefs[0].endswith("Marked as known: moved <i>host")


AGO = "confirmed_on = '2024-07-22'"
NO_INCIDENT = "incident_id = NULL"
RETRACTED = "status = 'retracted', retracted_on = '2024-08-10'"
BACK = "return_date = '2024-08-05', return_level = 990"


@pytest.mark.parametrize(
    ("update", "states", "section", "brief"),
    [
        ("note = NULL", "new down", None, "new open About"),
        (AGO, "down", None, "It has not recovered. Over the 7 days to 10 Aug 2024, it was 5"),
        (f"{AGO}, eased_on = '2024-08-09', {BACK}", "down", None, "It has partly recovered from"),
        (
            f"{AGO}, end_date = '2024-08-04', recovered_on = '2024-08-10', {BACK}",
            "recovered",
            None,
            "It has recovered from the fall of 19 Jul 2024. The level came back around 5 Aug 2024",
        ),
        (f"{AGO}, kind = 'slide'", "down", None, "It has slid"),
        (f"{AGO}, kind = 'outage', level_after = 0", "down", None, "blog dropped to zero"),
        (f"{AGO}, lost = NULL, size_error = NULL", "down", None, "open It fell"),
        (f"{AGO}, acknowledged_at = now()", "down", None, None),
        (RETRACTED, "retracted", "retracted", None),
        (f"{NO_INCIDENT}, status = 'provisional'", "provisional", "provisional", None),
        (NO_INCIDENT, "new", "new", None),
        (f"{NO_INCIDENT}, confirmed_on = '2024-08-01'", "recent", "recent", None),
        (f"{NO_INCIDENT}, {AGO}", "lower", None, None),
        (f"{NO_INCIDENT}, {RETRACTED}, confirmed_on = NULL", "lower", None, None),
    ],
)
def test_a_change_is_told_by_its_state_and_age(after, update, states, section, brief):
    page = after(f"UPDATE changepoints SET {update} WHERE watch = 'blog'")
    assert page.states["blog"] == states
    assert set(page.news) == {"failed", "stale", section} - {None}
    told = [each for each in page.briefs if each.startswith(("blog", "Users on blog"))]
    assert [brief in each for each in told] == ([True] if brief else [])


def test_open_incidents_come_first_with_their_cause_cost_and_event(troubled):
    page = Page(troubled.folder / "regimes.html")
    assert page.headline.startswith("No new change, 1 open incident")
    [brief] = page.briefs  # the outage ended three weeks ago
    assert re.match(r"Sessions on shop fell 2\d% open About [\d,]+ sessions lost so far", brief)
    assert re.search(r"Organic Search on mobile explains (9\d|100)% of it", brief)
    assert 'It began a day after "Release 4.2".' in brief
    assert re.search(r"Fall open from 24 Jul 2024.*Outage recovered 9 Jul", page.cards["shop"])
    losses = [row["lost"][1] for row in page.rows.values() if row["states"] == ["down"]]
    assert len(losses) > 3 and losses == sorted(losses, reverse=True)


def test_a_step_stands_beside_the_levels_that_it_is_of(eventful):
    card = Page(eventful.folder / "regimes.html").cards["blog"]
    size, before, after = re.search(r"fell (\d+)%, ([\d,]+) to (\d+)", card).groups()
    assert int(size) == pytest.approx(100 - 100 * int(after) / int(before.replace(",", "")), abs=1)
    assert "sized by the levels just before and just after" in card


def test_the_table_has_probabilities_and_last_dates_and_the_sources_are_listed(eventful):
    page = Page(eventful.folder / "regimes.html")
    assert page.rows["blog"]["sure"][0] == "over 99%"
    assert page.rows["<script>"]["last"][0] == "9 Apr 2024"
    sources = text(page.html.partition('id="sources"')[2].partition("</section>")[0])
    assert "<script> stale 9 Apr 2024" in sources and "broken failed" in sources


@pytest.mark.parametrize(("days", "states"), [(1, "new down"), (15, "new down provisional")])
def test_an_incident_is_not_also_provisional(after, days, states):
    page = after(f"""
        INSERT INTO changepoints SELECT * REPLACE (
            'other' AS changepoint_id, NULL AS incident_id, 'provisional' AS status,
            date + {days} AS date
        ) FROM changepoints WHERE watch = 'blog'
    """)
    assert page.states["blog"] == states


def test_a_page_whose_values_end_early_is_missing(after):
    page = after("UPDATE outcomes SET last_date = '2024-08-01' WHERE watch = 'site//quiet'")
    assert page.states["site//quiet"] == "missing"
    assert page.rows["site//quiet"]["last"][0] == "1 Aug 2024"


def test_a_database_of_the_first_release_has_a_report_before_its_next_night(tmp_path):
    with connect(tmp_path / "old.duckdb") as db:
        db.execute((ROOT / "tests/storage/lived_in.sql").read_text(encoding="utf-8"))
    write_report(tmp_path / "old.duckdb", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert page.rows.keys() == page.details.keys()
    assert any(own["chart"] for own in page.details.values())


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


def test_pages_that_move_together_are_one_entry_and_every_page_has_a_chart(crowded):
    page = Page(crowded.folder / "regimes.html")
    assert page.headline == "1 new change, 1 open incident"
    [brief] = page.briefs
    assert brief.endswith("The same event covers 4 other pages of site.")
    assert [len(own["chart"]["y"]["values"]["whole"]) for own in page.details.values()] == [
        223
    ] * 60


def test_past_the_limits_the_most_pressing_keep_their_last_days(crowded, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_CHARTS", 11)
    monkeypatch.setattr(report, "MOST_OBSERVATIONS", 1000)
    write_report(crowded.database, tmp_path / "small.html", ["site/page 9"])
    page = Page(tmp_path / "small.html")
    lengths = {
        name: len(own["chart"]["y"]["values"]["whole"]) for name, own in page.details.items()
    }
    assert (len(page.rows), len(lengths), lengths["site/page 9"]) == (60, 11, 223)
    assert [lengths[f"site/page {i}"] for i in range(50, 55)] == [100] * 5
    assert "the last 100 observations of 223" in page.cards["site/page 50"]
    assert "only the 11 watches" in page.html


def test_the_command_opens_the_report_on_any_watch(crowded):
    done = crowded.command("report", "--watch", "site/page 9", "--output", "out/one.html")
    assert (done.returncode, done.stderr) == (0, "")
    html = Page(crowded.folder / "out/one.html").html
    assert re.search(r"<h2>(.*?) ?<", html)[1] == "site/page 9"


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
    assert (page.headline, page.states) == ("No new change", {"blog": "waiting"})
    assert "1 waiting for data" in page.html


@pytest.mark.parametrize("values", [[0] * 40, [7] * 40, [3, 5]], ids=["zero", "flat", "short"])
def test_dull_series_have_a_card(tmp_path, values):
    project = Project(tmp_path, BLOG)
    project.export(pd.Series(values, visits((len(values), 1)).index, name="Users"))
    assert "Mean per day" in Page(project.night("2024-02-15").report).cards["blog"]
