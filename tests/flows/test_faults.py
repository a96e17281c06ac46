"""Whatever goes wrong, the database opens and holds whole nights, and no alert is lost.

For the full test: REGIMEWATCH_KILLS=50 pytest tests/flows/test_faults.py
"""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import pytest

from regimewatch.storage.errors import StorageError
from regimewatch.tasks.delivery import outgoing
from tests.support.nights import BLOG, Project, visits
from tests.support.webhook import serving

KILLS = int(os.environ.get("REGIMEWATCH_KILLS", 4))
FIRST, SECOND = "2024-04-25", "2024-05-20"
NOBODY = 65534

# What a night writes in its one transaction, less clock times and what delivery changes.
CONTENTS = [
    "SELECT run_id, as_of, finished_at IS NULL FROM runs",
    "FROM observations",
    "SELECT run_id, watch, data_hash FROM outcomes",
    "SELECT watch, start_date, end_date, from_run_id, until_run_id FROM regime_history",
    "SELECT watch, date, value FROM change_probability",
    "SELECT watch, date, status FROM changepoints",
    "SELECT watch, kind, destination FROM alerts",
]


def contents(project):
    with duckdb.connect(project.database, read_only=True) as db:
        return [db.execute(f"{query} ORDER BY ALL").fetchall() for query in CONTENTS]


class Scene:
    """A project after its first night, whose second night owes two destinations a message."""

    def __init__(self, folder, hooks):
        self.hooks = hooks
        alerts = "".join(f'[alerts.a{n}]\nurl = "{hook.url}"\n' for n, hook in enumerate(hooks))
        self.start = Project(folder / "start", BLOG + alerts)
        self.start.export(visits((120, 1000), (60, 400)))
        self.start.night(FIRST)
        undisturbed = self.copy(folder / "undisturbed")
        undisturbed.night(SECOND)
        self.before, self.after = contents(self.start), contents(undisturbed)
        [self.message] = [post["message"] for post in hooks[0].received]

    def copy(self, folder):
        for hook in self.hooks:
            hook.received.clear()
            hook.status, hook.stall = 200, None
        shutil.copytree(self.start.folder, folder, dirs_exist_ok=True)
        return Project(folder, self.start.config.read_text())

    def recover(self, project, repeats=0):
        assert contents(project) in (self.before, self.after)
        assert project.night(SECOND).problems == []
        assert project.sql("SELECT status FROM alerts") == [("sent",), ("sent",)]
        for hook in self.hooks:
            assert {post["message"] for post in hook.received} == {self.message}
        assert sum(len(hook.received) for hook in self.hooks) <= len(self.hooks) + repeats


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    with serving() as one, serving() as another:
        yield Scene(tmp_path_factory.mktemp("scene"), [one, another])


@contextmanager
def running(project, environment, step="Fetching"):
    """The real command, from the moment at which it begins this step."""
    command = [sys.executable, "-m", "regimewatch", "run", "--verbose", "--as-of", SECOND]
    options = {"cwd": project.folder, "env": os.environ | environment, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as run:
        assert any(step in line for line in run.stderr)
        yield run
        run.communicate()


@pytest.fixture(scope="module")
def durations(scene, prefect_server, tmp_path_factory):
    """From two steps to the end of delivery. The second span is short, but holds the swaps."""
    project = scene.copy(tmp_path_factory.mktemp("timed"))
    with running(project, prefect_server) as run:
        began = {"Fetching": time.time()}
        assert any("Storing regimes" in line for line in run.stderr)
        began["Storing regimes"] = time.time()
    assert run.returncode == 0
    return [(step, project.database.stat().st_mtime - at) for step, at in began.items()]


@pytest.mark.slow
@pytest.mark.parametrize("kill", range(KILLS))
def test_a_kill_at_a_random_moment(scene, prefect_server, durations, tmp_path, kill):
    project = scene.copy(tmp_path)
    step, seconds = durations[kill % 2]
    with running(project, prefect_server, step) as run:
        time.sleep(seconds * (kill + random.Random(kill).random()) / KILLS)
        run.kill()
    sent = sum(len(hook.received) for hook in scene.hooks)
    print(f"stored: {contents(project) == scene.after}, sent: {sent}")
    scene.recover(project, repeats=1)


@pytest.mark.slow
def test_a_kill_while_a_message_is_on_its_way(scene, prefect_server, tmp_path):
    project = scene.copy(tmp_path)
    slow = scene.hooks[1]
    slow.stall, asked = "silent", len(slow.paths)
    with running(project, prefect_server) as run:
        while len(slow.paths) == asked and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    assert project.sql("SELECT status FROM alerts ORDER BY destination") == [
        ("sent",),
        ("pending",),
    ]
    slow.stall = None
    scene.recover(project)


@pytest.mark.slow
def test_ctrl_c(scene, prefect_server, tmp_path):
    project = scene.copy(tmp_path)
    with running(project, prefect_server, "Storing observations") as run:
        run.send_signal(signal.SIGINT)
        log = run.stderr.read()
    assert (run.returncode, "Stopped." in log) == (130, True)
    scene.recover(project, repeats=1)


@contextmanager
def no_file_beyond(size):
    """Writes past this size fail, as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("room", [0.5, 1.0], ids=["while copying", "while committing"])
def test_a_full_disk(scene, tmp_path, room):
    project = scene.copy(tmp_path)
    size = int(project.database.stat().st_size * room)
    with pytest.raises(StorageError, match="left as it was"), no_file_beyond(size):
        project.night(SECOND)
    assert not list(tmp_path.glob("*.work*"))
    assert not any(hook.received for hook in scene.hooks)
    scene.recover(project)


def test_a_read_only_folder(scene):
    # Not under tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        project = scene.copy(Path(folder))
        with ExitStack() as undo:
            project.folder.chmod(0o555)
            undo.callback(project.folder.chmod, 0o755)
            if os.geteuid() == 0:  # permissions do not bind root
                os.seteuid(NOBODY)
                undo.callback(os.seteuid, 0)
            with pytest.raises(StorageError, match="Permission denied"):
                project.night(SECOND)
            assert project.sql("SELECT count(*) FROM runs") == [(1,)]
        scene.recover(project)


@pytest.mark.parametrize(("status", "stall"), [(500, None), (200, "silent"), (200, "drip")])
def test_a_destination_that_fails_or_hangs(scene, tmp_path, monkeypatch, status, stall):
    project = scene.copy(tmp_path)
    broken, working = scene.hooks
    broken.status, broken.stall = status, stall
    with monkeypatch.context() as patch:
        patch.setattr(outgoing, "DEADLINE", 3.0)
        [problem] = project.night(SECOND).problems
    assert "a0" in problem.message
    assert (contents(project), len(working.received)) == (scene.after, 1)
    broken.status, broken.stall = 200, None
    scene.recover(project)
