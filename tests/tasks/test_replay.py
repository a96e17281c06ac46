"""Replay with the real models, on clear-cut changes."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import regimewatch as rw
from regimewatch.cli.app import app
from regimewatch.models.fitting import fit_many
from regimewatch.models.options import Options
from regimewatch.tasks import replay
from regimewatch.tasks.prepare.jobs import prepare
from tests.support.nights import Project, visits

DROP = visits((100, 1000), (25, 400))
START = "2024-04-01"


def test_a_drop_is_announced_once_within_days():
    table = rw.replay(DROP, start=START)
    [alert] = table.itertuples()
    assert (alert.kind, alert.date) == ("change", DROP.index[100])
    assert DROP.index[101] < alert.raised_on <= DROP.index[104]
    assert (alert.before, alert.after) == pytest.approx((1000, 400), rel=0.15)


def test_no_night_sees_later_data_however_the_nights_are_batched(monkeypatch):
    whole = rw.replay(DROP, start=START)
    monkeypatch.setattr(replay, "BATCH", 500)
    other_future = DROP.where(DROP.index <= whole["raised_on"][0], 50_000)
    pd.testing.assert_frame_equal(rw.replay(other_future, start=START).head(1), whole)


def test_a_month_is_known_only_once_it_is_published():
    values = np.r_[np.zeros(90), np.full(20, 30.0)] + np.random.default_rng(0).normal(size=110)
    monthly = pd.Series(values, pd.date_range("2010-01-01", periods=110, freq="MS"))
    [alert] = rw.replay(monthly, start="2017-01-01").itertuples()
    assert alert.raised_on.day == 15


def test_a_night_that_brings_nothing_new_makes_no_fit(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.export(DROP)
    project.night("2024-06-01")
    lengths = []

    def counting(jobs):
        lengths.extend(len(job.y) for job in jobs)
        return fit_many(jobs)

    monkeypatch.setattr(replay, "fit_many", counting)
    CliRunner().invoke(app, ["replay", "--start", "2024-05-02", "--config", str(project.config)])
    assert lengths == [123, 124, 125]


@pytest.mark.parametrize("model", ["regression", "correlation"])
def test_the_options_that_replay_drops_do_not_move_the_tracked_changes(model):
    x = np.random.default_rng(0).normal(size=(2, 100))
    y = x[0] * np.repeat([1, -1], 50) + 0.2 * x[1]
    asked = Options(model=model, basis="levels", errors="independent", blocks=3)
    full, part = fit_many([prepare(y, x[0], o) for o in (asked, replay.tracked_part(asked))])
    assert full.changes == part.changes != ()


def test_a_change_before_the_first_night_is_its_baseline():
    table = rw.replay(DROP, start=DROP.index[115])
    assert table.empty
    assert {"raised_on", "kind", "changepoint_id", "date", "probability"} < set(table)


@pytest.mark.parametrize("wanted", [{"direction": "up"}, {"min_size": 0.8}, {"end": "2024-04-10"}])
def test_thresholds_and_the_last_night_apply(wanted):
    assert rw.replay(DROP, start=START, **wanted).empty


def test_forced_boundaries_raise_nothing():
    assert rw.replay(DROP[:100], start=START, breaks=["2024-04-05"]).empty


def test_an_array_is_replayed_by_row():
    [alert] = rw.replay(DROP.to_numpy(), start=90).itertuples()
    assert alert.date == 100 < alert.raised_on
    assert "at row 100" in alert.message


def test_a_tables_columns_are_pages_of_one_site():
    site = pd.DataFrame({page: visits((100, 1000), (8, 200), seed=page) for page in range(5)})
    table = rw.replay(site, start=START)
    assert (table["watch"].nunique(), table["message_id"].nunique()) == (5, 1)


@pytest.mark.parametrize(
    ("y", "arguments", "cause"),
    [
        (DROP, {"start": "2030-01-01"}, "not be after 2024-05-04"),
        (DROP, {"start": "soon"}, "must be a date"),
        (DROP.to_numpy(), {"start": START}, "has no dates"),
        (DROP, {"start": START, "min_probability": 95}, "min_probability"),
        (pd.concat([DROP, DROP], axis=1), {"start": START}, "a name of its own"),
        (-DROP, {"start": START, "model": "counts"}, "needs counts"),
    ],
)
def test_bad_input_is_refused_with_its_cause(y, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rw.replay(y, **arguments)


def test_the_command_replays_a_file_or_the_stored_watches_alike(tmp_path):
    project = Project(tmp_path)
    project.export(DROP)
    project.night("2024-05-04")

    def raised(*arguments):
        result = CliRunner().invoke(app, ["replay", "--start", START, "--json", *arguments])
        assert result.exit_code == 0, result.exception
        return [(alert["raised_on"], alert["date"]) for alert in json.loads(result.stdout)]

    stored = ["--config", str(project.config)]
    assert len(raised(*stored)) == 1
    assert raised(*stored, "--watch", "blog") == raised(str(tmp_path / "blog/export.csv"))
    assert raised(*stored, "--direction", "up") == []
    assert project.sql("SELECT count(*) FROM alerts") == [(0,)]
