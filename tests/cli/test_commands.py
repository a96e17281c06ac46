"""The commands that need no Prefect."""

import json
import os
import shutil
import sys
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd
import pytest

from regimewatch.cli.app import main
from regimewatch.storage.database import writing
from regimewatch.tasks.demo import free_folder, write_data
from tests.support.nights import BLOG, Project, visits


class Ended(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["regimewatch", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ended(ended.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    return cli


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("stored"))
    project.export(visits((100, 1000), (50, 400), start=date.today() - timedelta(days=155)))
    project.night()
    return project


@pytest.fixture
def project(stored, tmp_path):
    shutil.copytree(stored.folder, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)


def test_init_gives_settings_that_pass_the_check_and_never_overwrites(cli, tmp_path):
    assert cli("init").code == 0
    assert (tmp_path / "exports" / "blog").is_dir()
    checked = cli("check")
    assert (checked.code, checked.err) == (0, "")
    assert "7 series, 4 watches" in checked.out
    (tmp_path / "regimewatch.toml").write_text("# mine")
    assert cli("init").code == 2
    assert (tmp_path / "regimewatch.toml").read_text() == "# mine"


def test_check_reads_the_files_and_finds_unset_variables(cli, tmp_path):
    project = Project(tmp_path, BLOG + '[alerts.team]\nurl = "${NO_SUCH_VARIABLE}"')
    project.export(visits((30, 100)))
    (tmp_path / "blog" / "bad.csv").write_text("nothing,here\nto,see\n")
    checked = cli("check")
    assert checked.code == 1
    assert "blog: 1 file, from 2024-01-01 to 2024-01-30." in checked.out
    assert "bad.csv" in checked.err
    assert "NO_SUCH_VARIABLE" in checked.err
    assert not project.database.exists()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run", "--as-of", "yesterday"], 2, "YYYY-MM-DD"),
        (["run", "--as-of", "2999-01-01"], 2, "in the future"),
        (["run", "--config", "absent.toml"], 2, "regimewatch init"),
        (["run", "--config", "blog"], 2, "Is a directory"),
        (["sql", "from regimez"], 1, "regimes"),
        (["sql", "selec"], 1, "syntax error"),
        (["sql", "delete from runs"], 1, "read-only"),
        (["sql", "copy runs to 'regimes.duckdb'"], 1, "read-only"),
        (["sql", "explain analyze copy runs to 'regimes.duckdb'"], 1, "read-only"),
        (["sql", "select 1; drop table runs"], 1, "read-only"),
        (["export", "regimewatch.toml"], 1, "Cannot export"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(cli, project, arguments, code, message):
    before = project.database.read_bytes()
    ended = cli(*arguments)
    assert (ended.code, ended.out) == (code, "")
    assert message in ended.err
    assert project.database.read_bytes() == before


@pytest.mark.parametrize("arguments", [["sql", "from runs"], ["status"], ["export", "out"]])
def test_before_the_first_night_commands_point_to_run(cli, tmp_path, arguments):
    project = Project(tmp_path)
    ended = cli(*arguments)
    assert (ended.code, "regimewatch run" in ended.err) == (1, True)
    assert list(tmp_path.iterdir()) == [project.config]


def test_sql_in_each_format(cli, project):
    query = "select watch, observations from regimes"
    assert cli("sql", query).out.split()[4:] == ["blog", "100", "blog", "50"]
    assert cli("sql", query, "--format", "csv").out == "watch,observations\nblog,100\nblog,50\n"
    assert json.loads(cli("sql", query, "--format", "json").out)[1]["observations"] == 50


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "from regimes"]])
def test_quick_commands_load_nothing_heavy(project, arguments):
    ended = project.command(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert (ended.returncode, "typer" in loaded) == (0, True)
    assert not loaded & {"jax", "numpy", "pandas", "prefect", "pyarrow"}


def test_export_writes_each_table_and_asks_before_overwriting(cli, project):
    assert cli("export", "it's out").code == 0
    regimes = pd.read_parquet(project.folder / "it's out" / "regimes.parquet")
    assert list(regimes.observations) == [100, 50]
    assert len(pd.read_parquet(project.folder / "it's out" / "observations.parquet")) == 150
    assert "--overwrite" in cli("export", "it's out").err
    assert cli("export", "it's out", "--overwrite").code == 0


def test_status_when_all_is_well(cli, project):
    ended = cli("status")
    assert (ended.code, ended.out.splitlines()[0]) == (0, "All well.")
    assert json.loads(cli("status", "--json").out)["series"] == [
        {"series": "blog", "last_date": str(date.today() - timedelta(days=6)), "state": "fresh"}
    ]


def test_status_notices_that_nights_have_stopped(cli, project):
    with writing(project.database) as db:
        db.execute("UPDATE runs SET started_at = started_at - INTERVAL 27 HOURS")
    ended = cli("status")
    assert (ended.code, "overdue" in ended.out) == (1, True)


def test_status_names_what_is_stale_failed_and_undelivered(cli, project):
    settings = BLOG.replace('.csv"', '.csv"\nstale_after = 2')
    project.config.write_text(settings + '[alerts.team]\nurl = "${NO_SUCH_VARIABLE}"')
    project.night()
    ended = cli("status", "--json")
    found = json.loads(ended.out)
    assert (ended.code, found["ok"], len(found["concerns"])) == (1, False, 3)
    assert found["series"][0]["state"] == "stale"
    assert found["undelivered"][0]["destination"] == "team"
    assert "NO_SUCH_VARIABLE" in cli("status").out


def test_each_demo_gets_a_folder_where_it_overwrites_nothing(tmp_path):
    for expected in (tmp_path, tmp_path / "demo-2", tmp_path / "demo-3"):
        assert free_folder(tmp_path) == expected
        write_data(expected, date.today())
