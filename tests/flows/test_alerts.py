"""Alerts through the real flow, on a real Prefect server."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import regimewatch as rw
from tests.support.nights import BLOG, Project, visits
from tests.support.services import fred_error
from tests.support.webhook import serving

pytestmark = pytest.mark.slow

# One process for all the nights, which spares each the time that importing Prefect takes.
RUN_NIGHTS = """
import sys
from regimewatch.cli.app import app
for night in sys.argv[1:]:
    assert not app(["run", "--as-of", night], standalone_mode=False)
"""


def test_thirty_nights_send_exactly_what_replay_says(tmp_path, hook, prefect_server):
    project = Project(tmp_path, f'{BLOG}\n[alerts.team]\nurl = "{hook.url}"\n')
    blog = visits((95, 1000), (12, 400), (18, 900)).rename("blog")
    project.export(blog)
    nights = [f"{night:%Y-%m-%d}" for night in blog.index[92:122]]
    command = [sys.executable, "-c", RUN_NIGHTS, *nights]
    subprocess.run(command, cwd=tmp_path, env=os.environ | prefect_server, check=True)

    replayed = rw.replay(blog, start=nights[0], end=nights[-1])
    assert list(replayed["direction"]) == ["down", "up"]
    assert [post["message"] for post in hook.received] == list(replayed["message"])
    stored = project.sql("SELECT raised_on, kind, changepoint_id FROM alerts ORDER BY raised_on")
    said = replayed[["raised_on", "kind", "changepoint_id"]].itertuples(index=False, name=None)
    assert [(pd.Timestamp(night), *rest) for night, *rest in stored] == list(said)


def test_planted_tokens_reach_no_log_or_file_when_everything_fails(
    tmp_path, hook, fred, prefect_server
):
    token = "planted0token"
    key = token.ljust(32, "0")
    hook.status = 500
    fred.always = fred_error(400, f"Bad Request.  The api_key {key} is not registered.")
    with serving() as closed:
        pass
    urls = {
        "refusing": f"json://user:{token}@{hook.address}/{token}?+Authorization={token}",
        "closed": f"form://{closed.address}/{token}",
        "mistyped": f"jsno://{hook.address}/{token}",
        "malformed": f"json://{hook.address}/?method={token}",
        "variable": "${PLANTED_URL}",
        "unset": f"json://{hook.address}/{token}/${{NOT_SET}}",
    }
    settings = (
        f'heartbeat = "http://{hook.address}/{token}"\n{BLOG}\n[series.rate]\nfred = "DFII10"\n'
    )
    tables = "".join(f'[alerts.{name}]\nurl = "{url}"\n' for name, url in urls.items())
    project = Project(tmp_path, settings + tables)
    project.export(visits((100, 1000), (25, 400)))
    environment = {
        **os.environ,
        **prefect_server,
        "FRED_API_KEY": key,
        "PLANTED_URL": f"json://{hook.address}/{token}",
        "PREFECT_LOGGING_LEVEL": "DEBUG",
        "PREFECT_LOGGING_ROOT_LEVEL": "DEBUG",
    }

    for command in [
        ("run", "--as-of", "2024-04-01", "--json"),
        ("run", "--as-of", "2024-05-01", "--verbose"),
        ("test-alert",),
        ("status",),
        ("check",),
    ]:
        done = project.command(*command, env=environment)
        assert done.returncode == 1, done.stderr
        assert token not in done.stdout + done.stderr
    failed = project.sql(
        "SELECT destination FROM alerts WHERE kind = 'change' AND status = 'failed'"
    )
    assert {name for (name,) in failed} == set(urls)
    assert any(token in path for path in hook.paths)
    assert any(query.get("api_key") == key for _, query in fred.requests)

    # The database may compress text, so it is searched by query as well.
    for (table,) in project.sql("SELECT table_name FROM duckdb_tables()"):
        assert token not in str(project.sql(f"FROM {table}"))
    written = [*tmp_path.rglob("*"), *Path(prefect_server["PREFECT_HOME"]).rglob("*")]
    assert {"regimes.html", "prefect.db"} <= {path.name for path in written}
    holders = [path for path in written if path.is_file() and token.encode() in path.read_bytes()]
    assert holders == [project.config]
