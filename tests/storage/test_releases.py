"""Files of every released version open here, and this release's files open in old clients."""

import subprocess
import sys
from datetime import date

import pytest

from regimewatch.storage.connection import connect
from tests.storage.freeze import RELEASED, SETTINGS, VISITS, use
from tests.support.nights import Project
from tests.support.webhook import serving

COLUMNS = """
    SELECT table_name, column_name, data_type FROM duckdb_columns()
    WHERE NOT internal AND table_name <> 'launches' ORDER BY ALL
"""
BARE = '[series.r]\nfred = "R"\n[watch.r]\nseries = "r"\nmodel = "poisson"\n'
READ_EVERYTHING = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=True)
for (name,) in db.execute("SHOW TABLES").fetchall():
    db.execute(f"FROM {name}").fetchall()
print(duckdb.__version__, len(db.execute("FROM regimes_as_of(DATE '2024-03-21')").fetchall()))
"""


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return use(tmp_path_factory.mktemp("current"))


@pytest.mark.parametrize("version", sorted(int(dump.stem[1:]) for dump in RELEASED.glob("v*.sql")))
def test_a_released_database_carries_on(version, current, tmp_path, monkeypatch):
    project = Project(tmp_path, SETTINGS)
    with connect(project.database) as db:
        db.execute((RELEASED / f"v{version}.sql").read_text(encoding="utf-8"))
    assert project.sql(COLUMNS) == current.sql(COLUMNS), "change the schema by a new version"
    regimes = project.sql("FROM regimes")
    [(change, message)] = project.sql("SELECT changepoint_id, message_id FROM alerts")

    project.export(VISITS[75:])
    with serving() as hook:
        monkeypatch.setenv("FROZEN_ALERT_URL", hook.url)
        summary = project.night("2024-04-10")
    # Only what the old file holds is checked: whatever else today's models find is their affair.
    assert summary.problems == []
    assert sum(message in post["message"] for post in hook.received) == 1
    alerts = f"SELECT kind, status FROM alerts WHERE changepoint_id = '{change}'"
    assert project.sql(alerts) == [("change", "sent")]
    confirmed = "SELECT changepoint_id FROM changepoints WHERE status = 'confirmed'"
    assert (change,) in project.sql(confirmed)
    assert project.sql("FROM regimes_as_of(DATE '2024-03-21')") == regimes
    assert project.sql("SELECT count(*) FROM observations") == [(len(VISITS),)]
    assert project.sql("FROM launches") == [(date(2024, 3, 1), "paywall")]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "last_python"), [("1.0.0", (3, 12)), ("1.1.3", (3, 13))])
def test_an_old_duckdb_reads_every_table_view_and_macro(release, last_python, tmp_path, fred):
    if sys.version_info[:2] > last_python:
        pytest.skip(f"DuckDB {release} has no wheel for this Python")
    # Unlike the project with files, this one leaves empty whatever can be empty.
    bare = Project(tmp_path / "bare", BARE)
    fred.series["R"] = VISITS
    assert bare.night("2024-03-21").problems == []
    install = ["uv", "pip", "install", "--python", sys.executable, "--target", "."]
    subprocess.run([sys.executable, "-m", *install, f"duckdb=={release}"], cwd=tmp_path, check=True)
    for project in (bare, use(tmp_path / "used")):
        read = [sys.executable, "-c", READ_EVERYTHING, project.database]
        printed = subprocess.check_output(read, cwd=tmp_path, text=True)
        assert printed.split() == [release, str(len(project.sql("FROM regimes")))]
