"""A real PostgreSQL on loopback, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "p@ss/w0rd"


def _programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        say = pytest.fail if os.environ.get("REGIMEWATCH_TEST_POSTGRES") else pytest.skip
        say("PostgreSQL is not installed: there is no initdb")
    return Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres():
    """The address of a server whose user `keeper` has PASSWORD."""
    programs = _programs()
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run(
            "initdb", "-U", "keeper", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"
        )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        yield f"127.0.0.1:{port}"
        run("pg_ctl", "stop", "-m", "immediate")
