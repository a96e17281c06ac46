import pytest

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.settings.running import Fitting, Schedule
from tests.support.docs import blocks, page
from tests.support.nights import Project

DEPLOYMENT = page("deployment.md")


@pytest.mark.parametrize(
    "example", blocks(DEPLOYMENT + page("sources.md") + page("exports.md"), "toml")
)
def test_each_example_is_valid(tmp_path, example):
    assert load_settings(Project(tmp_path, example).config).model_fields_set


def test_every_key_is_documented():
    keys = [*Fitting.model_fields, *Schedule.model_fields]
    assert [key for key in keys if f"`{key}`" not in DEPLOYMENT] == []
