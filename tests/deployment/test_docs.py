import re
from pathlib import Path

import pytest

from regimewatch.tasks.deployment import Fitting, Schedule
from regimewatch.tasks.settings import load_settings
from tests.support.nights import Project

DOCS = Path(__file__).parents[2] / "docs"
DEPLOYMENT, SOURCES = (
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("deployment", "sources")
)


@pytest.mark.parametrize(
    "example", re.findall(r"```toml\n(.*?)```", DEPLOYMENT + SOURCES, re.DOTALL)
)
def test_each_example_is_valid(tmp_path, example):
    assert load_settings(Project(tmp_path, example).config).model_fields_set


def test_every_key_is_documented():
    keys = [*Fitting.model_fields, *Schedule.model_fields]
    assert [key for key in keys if f"`{key}`" not in DEPLOYMENT] == []
