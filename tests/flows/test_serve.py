import os
import re
import signal
import socket
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import pytest

from tests.flows.conftest import PATIENCE, Api, add_own_modules, until
from tests.support.nights import BLOG, Project, visits

pytestmark = pytest.mark.slow

QUICK = {
    "PREFECT_RUNNER_POLL_FREQUENCY": "1",
    "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
}


def project_on(folder, cron):
    project = Project(folder, f'{BLOG}\n[schedule]\ncron = "{cron}"\ntimezone = "Asia/Tokyo"\n')
    project.export(visits((60, 500), (60, 900)))
    add_own_modules(folder)
    return project


def serve(processes, project, env):
    server = processes.start("regimewatch", "serve", cwd=project.folder, env=QUICK | env)
    until(lambda: "Prefect" in server.log.read_text() or server.poll() is not None)
    assert server.poll() is None
    return server


def assert_stops_cleanly(server, stop):
    children = psutil.Process(server.pid).children(recursive=True)
    stop()
    assert server.wait(PATIENCE) == 0
    assert not [child for child in children if child.is_running()]
    assert not re.search("Traceback|INFO", server.log.read_text())


def test_serve_fires_a_scheduled_night_by_itself(tmp_path, processes):
    project = project_on(tmp_path / "project", "* * * * *")
    server = serve(processes, project, {"PREFECT_HOME": str(tmp_path / "prefect")})
    api = Api(re.search(r"http://127\.0\.0\.1:\d+", server.log.read_text())[0] + "/api")
    assert api.session.post(f"{api.url}/deployments/filter").status_code == 401
    secret = Path(until(lambda: re.search(r"the line in (.*)", server.log.read_text()))[1])
    api.session.auth = tuple(secret.read_text().strip().split(":"))
    [deployment] = api.post("deployments/filter")
    until(lambda: project.database.exists() and len(project.sql("FROM runs")) >= 2)
    until(lambda: any(run["auto_scheduled"] for run in api.runs(deployment, "COMPLETED")))
    starts = [str(day) for (day,) in project.sql("SELECT start_date FROM regimes ORDER BY 1")]
    assert starts == ["2024-01-01", "2024-03-01"]
    assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"

    api.start(deployment)
    until(lambda: api.runs(deployment, "RUNNING"))
    assert_stops_cleanly(server, server.terminate)
    assert project.sql("SELECT DISTINCT status FROM runs") == [("ok",)]


def test_serve_catches_up_once_on_your_own_server(tmp_path, processes, prefect_server, api):
    project = project_on(tmp_path, "0 0 29 2 *")
    server = serve(processes, project, prefect_server)
    deployments = api.post("deployments/filter")
    [deployment] = [d for d in deployments if d["parameters"].get("config") == str(project.config)]
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    missed = {"type": "SCHEDULED", "state_details": {"scheduled_time": yesterday}}
    api.start(deployment, state=missed, tags=["auto-scheduled"])
    until(lambda: len(api.runs(deployment, "COMPLETED")) == 2)
    assert len(project.sql("FROM runs")) == 1
    assert_stops_cleanly(server, lambda: os.killpg(server.pid, signal.SIGINT))  # as Ctrl-C does

    again = serve(processes, project, prefect_server)
    api.ending(api.start(deployment))
    assert "runs now" in server.log.read_text()
    assert "runs now" not in again.log.read_text()
    assert len(project.sql("FROM runs")) == 2  # a run that someone asks for is never skipped


def test_a_night_does_not_outlive_a_killed_serve(tmp_path, processes, prefect_server):
    project = Project(tmp_path, '[schedule]\ncron = "0 0 29 2 *"\n')
    with socket.create_server(("127.0.0.1", 0)) as silent:
        heartbeat = f'heartbeat = "http://127.0.0.1:{silent.getsockname()[1]}"\n'
        project.config.write_text(heartbeat + project.config.read_text())
        server = serve(processes, project, prefect_server)
        silent.settimeout(PATIENCE)
        with silent.accept()[0]:  # the night now waits for an answer
            children = psutil.Process(server.pid).children(recursive=True)
            server.kill()
            assert children
            until(lambda: not any(map(is_alive, children)))
    assert not project.database.with_suffix(".html").exists()  # its next step


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
