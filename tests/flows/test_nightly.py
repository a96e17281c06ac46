"""The real commands, through Prefect."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import date

import numpy as np
import pandas as pd
import pytest
import requests

from regimewatch.cli.common import TEMPLATES
from regimewatch.storage.database import locked
from tests.flows.conftest import until
from tests.support.nights import BLOG, Project, visits
from tests.support.services import Reply

pytestmark = pytest.mark.slow


def last_column(path):
    table = pd.read_csv(path, index_col=0)
    values = table["Close"] if "Close" in table else table.iloc[:, -1]
    return values.set_axis(pd.to_datetime(values.index.str[:10]))


def test_the_starter_settings_on_real_data(real_data, tmp_path, fred, yahoo, prefect_server):
    for name in ("DFII10", "FEDFUNDS", "CPIAUCSL"):
        fred.series[name] = last_column(real_data / "market" / f"{name}.csv")
    yahoo.series["GC=F"] = last_column(real_data / "market" / "GC_F.csv")
    export = real_data / "traffic" / "statcounter_daily_website_visitors.csv"
    starter = (TEMPLATES / "starter.toml").read_text()
    project = Project(tmp_path, starter.replace('"exports/blog"', json.dumps(str(export))))

    first = project.command("run", env=os.environ | prefect_server)
    assert first.returncode == 0, first.stderr
    regimes = json.loads(project.command("sql", "from regimes", "--format", "json").stdout)
    by_watch = pd.DataFrame(regimes).groupby("watch")
    assert by_watch.size()["real_rate_eras"] == 5
    assert by_watch.start_date.min()["blog"] == "2014-09-14"
    # Wherever the blocks fall, together they give about the whole period's correlation.
    pair = pd.DataFrame({"gold": np.log(yahoo.series["GC=F"]), "rate": fred.series["DFII10"]})
    blocks = by_watch.get_group("gold_vs_real_yield")
    assert np.average(blocks.estimate, weights=blocks.observations) == pytest.approx(
        pair.dropna().diff().corr().gold["rate"], abs=0.08
    )
    assert project.sql("FROM alerts WHERE kind = 'change'") == []
    assert project.sql("SELECT method, converged FROM watches WHERE watch = 'real_rate_eras'") == [
        ("nuts", True)
    ]

    alerts = project.sql("FROM alerts")
    second = project.command("run", "--json", env=os.environ | prefect_server)
    assert (second.returncode, json.loads(second.stdout)["messages"]) == (0, [])
    assert project.sql("FROM alerts") == alerts


def test_what_fails_fails_alone_with_its_cause(tmp_path, fred, prefect_server):
    project = Project(
        tmp_path,
        BLOG
        + '[series."r{0}"]\nfred = "R"\n[watch.r]\nseries = "r{0}"\n'
        + '[watch.odd]\nseries = "blog"\nblocks = 500\n'
        + '[series.flaky]\nfred = "FLAKY"\n',
    )
    project.export(visits((120, 1000), (60, 400)))
    fred.series["FLAKY"] = visits((180, 50))
    fred.script = [Reply("Too many requests", 429)]
    result = project.command("run", "--as-of", "2024-06-28", env=os.environ | prefect_server)
    assert result.returncode == 1
    failures = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
    assert [line.split(": ")[:2] for line in failures] == [
        ["Failed", "r{0}"],
        ["Failed", "watch odd"],
    ]
    assert "2024-04-30" in result.stdout
    assert project.sql("SELECT DISTINCT watch FROM regimes") == [("blog",)]
    assert project.sql("SELECT DISTINCT series FROM observations ORDER BY 1") == [
        ("blog",),
        ("flaky",),
    ]


def test_a_second_run_says_so_and_exits(tmp_path):
    project = Project(tmp_path)
    with locked(project.database, create=True):
        result = project.command("run")
    assert (result.returncode, "Another run" in result.stderr) == (1, True)


def test_the_demo_on_the_embedded_server_among_a_users_own_files(tmp_path):
    project = Project(tmp_path / "mine", "# my own")
    for name in ("models.py", "tasks.py", "flows.py", "storage.py"):
        (project.folder / name).write_text("raise SystemExit('the wrong module')")
    home = tmp_path / "prefect"
    result = project.command("demo", ".", env=os.environ | {"PREFECT_HOME": str(home)})
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("Alert: ") == 2
    assert "simulated_blog fell" in result.stdout and "on mobile explains" in result.stdout
    assert project.config.read_text() == "# my own"

    demo = ["--config", "demo-2/regimewatch.toml"]
    assert project.command("status", *demo).returncode == 0
    runs = project.command("sql", "select as_of, simulated from runs", "--format=json", *demo)
    assert json.loads(runs.stdout)[1] == {"as_of": str(date.today()), "simulated": True}
    [records] = home.glob("regimewatch/prefect-*/prefect.db")
    with closing(sqlite3.connect(records)) as prefect:
        states = prefect.execute("SELECT state_type FROM flow_run").fetchall()
    assert states == [("COMPLETED",), ("COMPLETED",)]


def test_prefect_shows_which_step_feeds_which_and_their_logs(tmp_path, fred, prefect_server):
    project = Project(tmp_path, BLOG + '[series.rate]\nfred = "R"')
    project.export(visits((120, 1000)))
    fred.series["R"] = visits((120, 50))
    assert project.command("run", env=os.environ | prefect_server).returncode == 0
    api = prefect_server["PREFECT_API_URL"]

    def listed(what, **query):
        return requests.post(f"{api}/{what}/filter", json=query, timeout=30).json()

    [run] = [r for r in listed("flow_runs") if r["parameters"].get("config") == str(project.config)]
    own = {"flow_run_id": {"any_": [run["id"]]}}
    until(lambda: len(listed("task_runs", task_runs=own)) == 9)
    tasks = {task["id"]: task for task in listed("task_runs", task_runs=own)}
    feeders = {
        task["name"]: {
            tasks[i["id"]]["name"] for each in task["task_inputs"].values() for i in each
        }
        for task in tasks.values()
    }
    assert feeders == {
        "read files": set(),
        "fetch rate": set(),
        "store observations": {"read files", "fetch rate"},
        "standardize": {"store observations"},
        "fit": {"standardize"},
        "store regimes": {"store observations", "standardize", "fit"},
        "track changes": {"store observations", "store regimes"},
        "deliver alerts": {"store regimes", "track changes"},
        "write report": {"deliver alerts"},
    }
    logs = {log["message"]: log["task_run_id"] for log in listed("logs", logs=own)}
    assert tasks[logs["Fitting 1 series"]]["name"] == "fit"
