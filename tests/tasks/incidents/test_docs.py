"""docs/alerts.md says what the code does."""

import re
import shlex

from typer.testing import CliRunner

from regimewatch.cli.app import app
from regimewatch.tasks.replay import COLUMNS
from regimewatch.tasks.settings.alerts import Thresholds
from tests.support.docs import blocks, page
from tests.support.nights import BLOG, Project, visits

PAGE = page("alerts.md")


def example(language):
    return blocks(PAGE, language)[0]


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, example("toml") + BLOG)
    for name in ("export.csv", "blog/export.csv"):
        project.export(visits((100, 1000), (10, 400), start="2024-09-28"), name)
    project.night("2025-01-15")
    for command in example("sh").splitlines():
        result = CliRunner().invoke(app, shlex.split(command, comments=True)[1:])
        assert re.search("  Users( on blog)? fell ", result.stdout)
    names = {}
    exec(example("python"), names)
    assert list(names["alerts"]["kind"]) == ["change"]


def test_every_threshold_and_column_is_documented():
    assert [name for name in (*Thresholds.model_fields, *COLUMNS) if f"`{name}`" not in PAGE] == []
