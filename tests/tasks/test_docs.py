import re
import shlex

import pytest

from regimewatch.tasks.config import Settings, load_settings
from regimewatch.tasks.settings.watches import WatchSettings
from tests.storage.freeze import use
from tests.support.docs import blocks, page

SQL, SETTINGS = page("sql.md"), page("settings.md")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return use(tmp_path_factory.mktemp("docs"))


@pytest.mark.parametrize("query", blocks(SQL, "sql"), ids=lambda query: query[:40])
def test_each_example_query_gives_rows(project, query):
    assert project.sql(query)


def test_each_table_that_is_listed_exists(project):
    listed = set(re.findall(r"^\| `(\w+)` \|", SQL, re.MULTILINE))
    assert {"regimes", "runs"} < listed <= {name for (name,) in project.sql("SHOW TABLES")}


@pytest.mark.parametrize("command", blocks(SQL, "sh")[0].splitlines())
def test_each_example_command_works(project, command):
    ended = project.command(*shlex.split(command)[1:])
    assert (ended.returncode, ended.stderr, bool(ended.stdout)) == (0, "", True)


def test_the_example_settings_are_valid(tmp_path):
    (tmp_path / "regimewatch.toml").write_text(blocks(SETTINGS, "toml")[0])
    assert load_settings(tmp_path / "regimewatch.toml").watch["blog"].direction == "down"


@pytest.mark.parametrize("key", [*Settings.model_fields, *WatchSettings.model_fields])
def test_every_key_is_documented(key):
    assert f"`{key}`" in SETTINGS
