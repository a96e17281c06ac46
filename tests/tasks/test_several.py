"""One series against a list: together in a regression, and otherwise each in turn."""

import json

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from benchmarks.markets import three_regressors
from tests.support.nights import Project

Y, X, AT, MOVED = three_regressors(np.random.default_rng(3), 3.0, 120)
TABLE = (X.assign(y=Y).cumsum() - 100).set_axis(
    pd.date_range("2024-01-01", periods=120, name="date")
)
SERIES = "".join(f'[series.{name}]\nfiles = "all.csv"\ncolumn = "{name}"\n' for name in TABLE)
WATCH = '[watch.drivers]\nseries = "y"\nagainst = ["a", "b", "c"]\n'


def project_with(folder, settings):
    project = Project(folder, SERIES + WATCH + settings)
    project.export(TABLE, "all.csv")
    return project


def test_a_night_says_which_slope_moved(tmp_path):
    project = project_with(tmp_path, 'model = "regression"\nbasis = "changes"\n')
    assert project.night(TABLE.index[AT - 1].date()).problems == []
    summary = project.night("2024-04-29")
    assert summary.problems == []
    [message] = summary.messages
    assert message.title == f"The slope of drivers on {MOVED} rose"
    assert project.sql("SELECT regressor, direction FROM changepoints") == [(MOVED, "up")]
    assert ("slope_c",) in project.sql("SELECT parameter FROM regime_parameters")
    assert "Slope on c (90%)" in summary.report.read_text()


def test_another_model_makes_a_watch_of_each(tmp_path):
    project = project_with(tmp_path, "")
    assert project.night("2024-04-29").problems == []
    assert project.sql("SELECT watch, against, model FROM watches") == [
        (f"drivers/{name}", name, "correlation") for name in "abc"
    ]


def test_a_replay_takes_a_table():
    options = {"model": "regression", "basis": "changes", "start": TABLE.index[AT - 1]}
    alerts = rw.replay(TABLE["y"], TABLE[[*"abc"]], **options)
    assert [f"on {MOVED} rose" in text for text in alerts["message"]] == [True]


@pytest.mark.parametrize("together", [True, False])
def test_the_command_takes_against_many_times(tmp_path, together):
    project = project_with(tmp_path, "")
    model = ["--model=regression", "--basis=changes"] * together
    against = [f"--against={name}" for name in "abc"]
    done = project.command("detect", "all.csv", "--column=y", *against, *model, "--json")
    found = json.loads(done.stdout)
    if together:
        assert {"slope_a", "slope_b", "slope_c"} <= set(found["regimes"][0])
    else:
        assert [each["against"] for each in found] == [*"abc"]
