"""Nights under a clock that is wrong."""

from datetime import UTC, date, datetime, timedelta

import duckdb
import pytest

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.settings.running import Schedule
from regimewatch.tasks.status import has_run_since, read_status
from tests.support.nights import Project, visits

DROP = visits((80, 1000), (40, 400))  # on 2024-03-21, until 2024-04-29


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)

    def night_on(today):
        monkeypatch.setattr(Schedule, "today", lambda _: date.fromisoformat(today))
        return project.night()

    project.night_on = night_on
    return project


@pytest.mark.parametrize("earlier", [["2024-03-10"], []], ids=["later", "first run"])
def test_nights_follow_the_clock_again_after_it_was_ahead(project, earlier):
    project.export(DROP[:"2024-03-09"])
    for today in earlier:
        project.night_on(today)
    assert [m.title for m in project.night_on("2025-03-11").messages] == ["blog has gone stale"]
    summary = project.night_on("2024-03-12")
    assert (summary.as_of, summary.stored) == (date(2024, 3, 12), True)
    assert "the clock was ahead" in summary.notes[0]
    assert [message.title for message in summary.messages] == ["blog has recovered"]
    latest = "SELECT max(as_of), max(raised_on), max(first_seen) FROM runs, messages, changepoints"
    project.export(DROP[:"2024-04-10"])
    summary = project.night_on("2024-04-11")
    assert summary.messages[0].title.startswith("Users on blog fell")
    assert not any("clock" in note for note in summary.notes)
    assert project.sql(latest) == [(date(2024, 4, 11),) * 3]


@pytest.mark.parametrize("today", ["1970-01-01", "2024-03-15"])
def test_a_clock_that_is_behind_rewrites_nothing(project, today):
    project.export(DROP)
    for night in ("2024-03-10", "2024-03-25", "2024-04-28"):
        project.night_on(night)
    summary = project.night_on(today)
    assert (summary.as_of, summary.messages) == (date(2024, 4, 28), [])
    assert f"The clock says {today}" in summary.notes[0]
    assert project.sql("SELECT count(DISTINCT as_of) FROM runs") == [(3,)]


def test_status_tells_and_serve_does_not_wait_for_the_wrong_date(project):
    (project.folder / "blog").mkdir()
    project.night()
    with duckdb.connect(project.database) as db:
        db.execute("UPDATE runs SET as_of = as_of + 365, started_at = started_at + INTERVAL 1 YEAR")
    settings, due = load_settings(project.config), datetime.now(UTC) - timedelta(seconds=1)
    assert "clock" in read_status(settings).concerns[0]
    assert not has_run_since(settings, due)
    project.night()
    assert read_status(settings).concerns == []
    assert project.sql("FROM runs WHERE started_at > now() AT TIME ZONE 'UTC'") == []
