import json
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

from regimewatch.models.simulate import market_pair
from regimewatch.tasks.errors import SettingsError
from tests.support.nights import BLOG, Project, visits

DROP = visits((120, 1000), (60, 400))  # on 2024-04-30, until 2024-06-28
SHOP = '[series.shop]\nfiles = "shop/*.csv"\n[watch.shop]\nseries = "shop"\n'
PAGES = BLOG.replace('.csv"', '.csv"\ncolumns = "*"')


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.export(DROP)
    return project


def test_a_night_stores_dated_regimes_and_what_lies_behind_them(project):
    summary = project.night("2024-06-28")
    assert (summary.problems, summary.messages) == ([], [])
    assert project.sql("SELECT watch, model, start_date, end_date, is_current FROM regimes") == [
        ("blog", "counts", date(2024, 1, 1), date(2024, 4, 29), False),
        ("blog", "counts", date(2024, 4, 30), date(2024, 6, 28), True),
    ]
    estimates = [row[0] for row in project.sql("SELECT estimate FROM regimes")]
    assert estimates == pytest.approx([1000, 400], rel=0.03)
    assert project.sql("SELECT as_of, status, device FROM runs") == [
        (date(2024, 6, 28), "ok", "cpu")
    ]
    [(settings, diagnostics)] = project.sql("SELECT settings, diagnostics FROM outcomes")
    assert json.loads(settings) == {"series": "blog"}
    assert {"log_likelihood", "aic", "bic"} <= set(json.loads(diagnostics))
    assert project.sql("SELECT count(*), arg_max(date, probability) FROM change_probability") == [
        (180, date(2024, 4, 30))
    ]
    assert project.sql("FROM regime_parameters")
    assert "blog" in summary.report.read_text()


def test_a_change_alerts_once(project):
    project.night("2024-04-25")
    [message] = project.night("2024-05-20").messages
    assert "blog fell" in message.body
    assert project.night("2024-05-20").messages == project.night("2024-05-21").messages == []


def test_regimes_as_of_gives_what_each_night_showed(project):
    shown = {}
    for night in ("2024-04-25", "2024-05-10", "2024-05-11", "2024-06-01"):
        project.night(night)
        shown[night] = project.sql("FROM regimes")
    for night, regimes in shown.items():
        assert project.sql(f"FROM regimes_as_of(DATE '{night}')") == regimes
    assert project.sql("FROM regimes_as_of('2024-05-09')") == shown["2024-04-25"]
    assert project.sql("FROM regimes_as_of('2024-04-24')") == []


def test_the_same_data_again_adds_no_history(project):
    tables = ("regime_history", "observations", "revisions", "change_probability", "changepoints")
    counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in tables)
    project.night("2024-06-28")
    before = project.sql(counts)
    project.night("2024-06-29")
    assert project.sql(counts) == before


def test_a_regime_that_is_over_keeps_its_row_as_days_are_added(project):
    for day in range(20, 28):
        project.night(f"2024-06-{day}")
    [(rows,)] = project.sql("SELECT count(*) FROM regime_history WHERE NOT is_current")
    assert rows <= 3


def test_a_night_sees_nothing_after_its_date(project, tmp_path):
    cut = Project(tmp_path / "cut")
    cut.export(DROP[:"2024-05-20"])
    assert project.night("2024-05-20").regimes == cut.night("2024-05-20").regimes


def test_an_older_night_only_prints(project, tmp_path):
    then = Project(tmp_path / "then")
    then.export(DROP)
    project.night("2024-06-28")
    files = [project.database, project.database.with_suffix(".html")]
    before = [file.read_bytes() for file in files]
    summary = project.night("2024-05-20")
    assert (summary.stored, summary.messages, summary.problems) == (False, [], [])
    assert summary.regimes == then.night("2024-05-20").regimes
    assert [file.read_bytes() for file in files] == before


def test_a_future_night_is_refused(project):
    with pytest.raises(SettingsError, match="in the future"):
        project.night(date.today() + timedelta(days=2))
    assert not project.database.exists()


def test_a_failed_source_fails_alone(tmp_path, fred):
    project = Project(tmp_path, BLOG + '[series.r]\nfred = "R"\n[watch.r]\nseries = "r"\n')
    project.export(DROP)
    fred.series["R"] = DROP[:100] / 7
    project.night("2024-04-10")
    before = project.sql("FROM regimes WHERE watch = 'r'")
    del fred.series["R"]
    [(subject, cause)] = project.night("2024-06-28").problems
    assert subject == "r"
    assert "FRED" in cause
    assert project.sql("FROM regimes WHERE watch = 'r'") == before != []
    assert project.sql("SELECT max(end_date) FROM regimes") == [(date(2024, 6, 28),)]
    assert project.sql("SELECT status FROM runs ORDER BY run_id") == [("ok",), ("failed",)]


def test_a_failed_watch_fails_alone_and_says_so_once(project):
    project.config.write_text(BLOG + SHOP)
    project.export(DROP, "shop/export.csv")
    project.night("2024-06-01")
    before = project.sql("FROM regimes WHERE watch = 'shop'")
    project.config.write_text(BLOG + SHOP + "blocks = 500")
    summary = project.night("2024-06-27")
    [(subject, cause)] = summary.problems
    assert (subject, "500" in cause) == ("watch shop", True)
    assert [message.title for message in summary.messages] == ["watch shop is failing"]
    assert project.night("2024-06-28").messages == []
    assert project.sql("FROM regimes WHERE watch = 'shop'") == before
    assert project.sql("SELECT watch, status, last_date FROM watches") == [
        ("blog", "ok", date(2024, 6, 28)),
        ("shop", "failed", date(2024, 6, 1)),
    ]


def test_a_watch_with_no_export_yet_waits(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "blog").mkdir()
    summary = project.night()
    assert (summary.problems, summary.messages) == ([], [])
    assert project.sql("SELECT status FROM watches") == [("waiting",)]


def test_a_removed_watch_keeps_its_history(project):
    project.night("2024-06-27")
    before = project.sql("FROM regimes")
    project.config.write_text("")
    assert project.night("2024-06-28").problems == []
    assert project.sql("FROM regimes") == before
    assert project.sql("SELECT watch, is_active FROM watches") == [("blog", False)]


def test_pages_fan_out_and_a_new_one_joins_quietly(tmp_path):
    project = Project(tmp_path, PAGES)
    pages = pd.DataFrame({"home": visits((180, 500))})
    project.export(pages[:170])
    project.night("2024-06-18")
    project.export(pages.assign(**{"it's'; --": DROP, "new": DROP[-1:]}), "blog/later.csv")
    summary = project.night("2024-06-28")
    assert (summary.problems, summary.messages) == ([], [])
    regimes = dict(project.sql("SELECT watch, count(*) FROM regimes GROUP BY ALL"))
    assert (regimes["blog/home"], regimes["blog/it's'; --"]) == (1, 2)


def test_a_page_that_ended_before_the_start_is_no_failure(tmp_path):
    project = Project(tmp_path, PAGES + "start = 2024-05-10")
    project.export(pd.DataFrame({"home": DROP, "gone": DROP[:60]}))
    assert project.night("2024-06-28").problems == []
    assert project.sql("SELECT watch, status FROM watches") == [
        ("blog/gone", "waiting"),
        ("blog/home", "ok"),
    ]


def test_start_and_end_bound_what_a_watch_sees(project):
    project.config.write_text(BLOG + "start = 2024-02-01\nend = 2024-04-20")
    project.night("2024-06-28")
    assert project.sql("SELECT start_date, end_date FROM regimes") == [
        (date(2024, 2, 1), date(2024, 4, 20))
    ]


def test_new_settings_for_the_fit_set_a_baseline(project):
    project.config.write_text(BLOG + "start = 2024-05-05")
    project.night("2024-06-27")
    project.config.write_text(BLOG)
    assert project.night("2024-06-28").messages == []
    assert project.sql("SELECT status FROM changepoints") == [("baseline",)]


def test_another_series_under_the_same_watch_sets_a_baseline(project):
    project.config.write_text(BLOG + SHOP.partition("[watch")[0])
    project.export(visits((140, 50), (40, 200)), "shop/export.csv")
    project.night("2024-06-27")
    project.config.write_text(SHOP.replace("watch.shop", "watch.blog"))
    assert project.night("2024-06-28").messages == []


def test_a_column_that_a_user_added_to_the_changes_is_kept(project):
    project.night("2024-04-25")
    project.night("2024-05-20")
    with duckdb.connect(project.database) as db:
        db.execute("ALTER TABLE changepoints ADD COLUMN cause VARCHAR")
        db.execute("UPDATE changepoints SET cause = 'paywall'")
    assert project.night("2024-06-20").problems == []
    assert project.sql("SELECT cause FROM changepoints") == [("paywall",)]


def test_a_pair_is_read_by_its_sources_kinds(tmp_path, fred, yahoo):
    project = Project(
        tmp_path,
        '[series.gold]\nyahoo = "GC=F"\n[series.rate]\nfred = "R"\n'
        '[watch.pair]\nseries = "gold"\nagainst = "rate"\n',
    )
    yahoo.series["GC=F"], fred.series["R"] = market_pair(0, 600, {0: -0.6})
    assert project.night("2020-04-01").problems == []
    [(model, estimate)] = project.sql("SELECT model, estimate FROM regimes")
    assert (model, estimate) == ("correlation", pytest.approx(-0.6, abs=0.1))


def test_a_report_that_cannot_be_written_does_not_undo_the_night(project):
    (project.folder / "regimes.html").mkdir()
    [(subject, _)] = project.night("2024-06-28").problems
    assert subject == "report"
    assert len(project.sql("FROM regimes")) == 2
    assert project.sql("SELECT subject FROM problems") == [("report",)]
