import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

PATIENCE = 400  # seconds: a busy machine is slow to start Prefect and to compile


def until(condition):
    """Wait for a condition to give something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return value


class Api:
    def __init__(self, url):
        self.url = url
        self.session = requests.Session()
        # The server says 503 while its SQLite file is busy, and Prefect's own client retries.
        retries = Retry(10, allowed_methods=None, status_forcelist=[503], backoff_factor=0.2)
        self.session.mount(url, HTTPAdapter(max_retries=retries))

    def get(self, path):
        return self._json(self.session.get(f"{self.url}/{path}", timeout=60))

    def post(self, path, **body):
        return self._json(self.session.post(f"{self.url}/{path}", json=body, timeout=60))

    def _json(self, reply):
        assert reply.ok, reply.text
        return reply.json()

    def runs(self, deployment, *states):
        wanted = {"state": {"type": {"any_": states}}} if states else {}
        of = {"id": {"any_": [deployment["id"]]}}
        return self.post("flow_runs/filter", deployments=of, flow_runs=wanted)

    def start(self, deployment, **fields):
        path = f"deployments/{deployment['id']}/create_flow_run"
        return self.post(path, **{"state": {"type": "SCHEDULED"}, **fields})

    def ending(self, run):
        def final():
            state = self.get(f"flow_runs/{run['id']}")["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and state

        return until(final)


class Processes:
    """Python modules run as processes, each in a group of its own that is ended with the test."""

    def __init__(self, logs):
        self.logs = logs
        self.started = []

    def start(self, *arguments, cwd=None, env=None):
        log = self.logs / f"{len(self.started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                cwd=cwd or self.logs,
                env=os.environ | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.log = log
        self.started.append(process)
        return process

    def kill(self, process):
        """End it and all that it started, with no chance to clean up."""
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            self.kill(process)
            print(process.args, process.log.read_text()[-4000:], sep="\n")


@pytest.fixture
def processes(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("logs")) as started:
        yield started


@pytest.fixture(scope="session")
def api(prefect_server):
    return Api(prefect_server["PREFECT_API_URL"])


def add_own_modules(folder):
    """A user's own modules, under the names of our folders."""
    for name in ("models", "tasks", "flows", "storage"):
        (folder / f"{name}.py").write_text(f"raise SystemExit('imported the wrong {name}')\n")
