"""The Prefect server that `run` starts."""

import sqlite3
from contextlib import closing

import psutil
import pytest
import requests
from prefect.settings import PREFECT_HOME, temporary_settings
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from regimewatch.flows import records
from tests.flows.conftest import PATIENCE, until
from tests.support.nights import Project

FAILING = '[series.lost]\nfiles = "nowhere/*.csv"\n'


def counts(database):
    with closing(sqlite3.connect(database)) as db:
        tables = ("flow_run", "task_run", "log", "artifact", "events")
        return [db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


@pytest.mark.slow
def test_it_is_private_and_apart_from_the_users_own(tmp_path, processes, hook, monkeypatch):
    project = Project(tmp_path / "project", f'{FAILING}[alerts.team]\nurl = "{hook.url}"\n')
    home = tmp_path / "prefect"
    home.mkdir()
    (home / "prefect.db").write_text("of a later Prefect")
    hook.stall = "drip"  # which keeps the server up
    night = processes.start("regimewatch", "run", cwd=project.folder, env={"PREFECT_HOME": home})
    until(lambda: hook.paths or night.poll() is not None)

    sockets = psutil.Process(night.pid).net_connections()
    [(host, port)] = [each.laddr for each in sockets if each.status == "LISTEN"]
    assert host == "127.0.0.1"
    runs, page = f"http://{host}:{port}/api/flow_runs/count", {"Origin": "https://example.com"}
    refusal = requests.post(runs, json={}, headers=page, timeout=60)
    assert refusal.status_code == 401
    assert "access-control-allow-origin" not in refusal.headers
    with (
        pytest.raises(ConnectionClosed),
        connect(f"ws://{host}:{port}/api/events/out", subprotocols=["prefect"], proxy=None) as feed,
    ):
        feed.send('{"type": "auth", "token": "a guess"}')
        assert "auth_success" not in feed.recv()
        feed.recv()
    secret = home / "regimewatch" / "password"
    assert (secret.stat().st_mode | secret.parent.stat().st_mode) & 0o077 == 0
    login = tuple(secret.read_text().strip().split(":"))
    assert requests.post(runs, json={}, auth=login, timeout=60).json() == 1

    hook.closing.set()
    assert night.wait(PATIENCE) == 1
    assert "Failed: lost" in night.log.read_text()
    assert "Traceback" not in night.log.read_text()
    assert (home / "prefect.db").read_text() == "of a later Prefect"
    assert not list(home.glob("storage/*"))
    [database] = home.glob("regimewatch/prefect-*/prefect.db")
    first = counts(database)
    assert all(first)

    again = processes.start("regimewatch", "run", cwd=project.folder, env={"PREFECT_HOME": home})
    assert again.wait(PATIENCE) == 1
    both = counts(database)
    monkeypatch.setattr(records, "KEPT_RUNS", 1)
    with temporary_settings({PREFECT_HOME: home}):
        records.tidy()
    assert counts(database) == [total - old for total, old in zip(both, first, strict=True)]


def test_damaged_records_are_begun_afresh(tmp_path):
    with temporary_settings({PREFECT_HOME: tmp_path}):
        records.database().write_text("not SQLite" * 100)
        records.tidy()
        assert not records.database().exists()


def test_tables_that_were_half_made_are_begun_afresh(tmp_path):
    with temporary_settings({PREFECT_HOME: tmp_path}):
        with pytest.raises(KeyboardInterrupt), records.starting():
            records.database().write_text("half")
            raise KeyboardInterrupt
        with records.starting():
            assert not records.database().exists()
            records.database().write_text("whole")
        with records.starting():
            assert records.database().read_text() == "whole"
