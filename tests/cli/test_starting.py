"""`init` from one source, and `check --online`."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from regimewatch.cli.app import app
from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from tests.support.google import ACCOUNT
from tests.tasks.sources.conftest import SITES


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("key", SITES)
def test_a_service_from_init_to_a_check_that_stores_nothing(command, request, tmp_path, key):
    server = request.getfixturevalue(key)
    days = pd.date_range(end=server.today, periods=400)
    server.traffic = pd.DataFrame({"date": days, "count": 50})
    assert command("init", f"--{key.replace('_', '-')}", SITES[key]).exit_code == 0
    settings = load_settings(tmp_path / "regimewatch.toml")
    assert [source.key for source in settings.series.values()] == [key]
    assert len(settings.watch) == 1
    assert (command("check").exit_code, server.requests) == (0, [])
    checked = command("check", "--online")
    assert (checked.exit_code, "It answered" in checked.stdout) == (0, True)
    assert [path.name for path in tmp_path.iterdir()] == ["regimewatch.toml"]


def test_an_online_check_says_what_to_do(command, ga4):
    command("init", "--ga4", "456")
    checked = command("check", "--online")
    assert (checked.exit_code, f"Add {ACCOUNT}" in " ".join(checked.output.split())) == (1, True)


def test_a_folder_is_named_from_where_the_settings_are(command, tmp_path):
    assert command("init", "--files", 'my "exports"', "-c", "etc/rw.toml").exit_code == 0
    (tmp_path / 'my "exports"/a.csv').write_text("Date,Users\n2024-01-01,5\n2024-01-02,6\n")
    assert "1 file, from 2024-01-01" in command("check", "-c", "etc/rw.toml").stdout


@pytest.mark.parametrize(
    "arguments",
    ["--ga4 G-ABC", "--ga4 1 --wikipedia Gold", "--matomo 1", "--url https://a.example"],
)
def test_nothing_is_written_for_a_wrong_source(command, tmp_path, arguments):
    assert isinstance(command("init", *arguments.split()).exception, SettingsError)
    assert list(tmp_path.iterdir()) == []
