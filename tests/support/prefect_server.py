"""One real Prefect server for a session's tests, so that each run need not start its own."""

import os
import socket
import subprocess
import sys
import time

import pytest
import requests


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """The environment variables that lead to it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home = {"PREFECT_HOME": str(tmp_path_factory.mktemp("prefect"))}
    url = f"http://127.0.0.1:{port}/api"
    command = [sys.executable, "-m", "prefect", "server", "start", "--no-ui", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | home, stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(url):
                assert server.poll() is None, "the Prefect server did not start"
                time.sleep(0.2)
            yield home | {"PREFECT_API_URL": url}
        finally:
            server.terminate()


def _answers(url):
    try:
        return requests.get(f"{url}/health", timeout=10).ok
    except requests.RequestException:
        return False
