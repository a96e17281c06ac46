"""Fitting on a real Dask cluster."""

import json
import os

import pandas as pd
import pytest

from regimewatch.storage.database import reading
from tests.flows.conftest import PATIENCE, add_own_modules, until
from tests.support.nights import Project, visits

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

PAGES = '[series.site]\nfiles = "blog"\ncolumns = "*"\n\n[watch.site]\nseries = "site"\n'
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def site(folder, pages, fitting=""):
    project = Project(folder, PAGES + fitting)
    steps = {f"p{n}": visits((40 + n % 40, 500), (80 - n % 40, 900), seed=n) for n in range(pages)}
    project.export(pd.DataFrame(steps))
    add_own_modules(folder)
    return project


def regimes(project):
    with reading(project.database) as db:
        return db.sql("FROM regimes ORDER BY watch, start_date").df()


@pytest.fixture
def scheduler(processes, tmp_path):
    written = tmp_path / "scheduler.json"
    processes.start("dask", "scheduler", "--port", "0", "--scheduler-file", written, *LOOPBACK)
    return json.loads(until(lambda: written.exists() and written.read_text()))["address"]


def on_dask(address, **keys):
    lines = "".join(f"{key} = {value}\n" for key, value in keys.items())
    return f'[fitting]\nplacement = "dask"\nscheduler = "{address}"\nfallback = "none"\n{lines}'


def start_worker(processes, scheduler, name):
    options = ("--name", name, "--nthreads", 1, "--no-nanny", *LOOPBACK)
    return processes.start("dask", "worker", scheduler, *options)


def test_two_workers_match_the_process_even_if_one_is_killed(tmp_path, processes, scheduler):
    workers = {name: start_worker(processes, scheduler, name) for name in ("doomed", "survivor")}
    here = site(tmp_path / "here", 2000)
    here.night()
    expected = regimes(here)
    assert expected.watch.nunique() == 2000

    project = site(tmp_path / "there", 2000, on_dask(scheduler, batch_size=100, retries=0))
    env = {"PREFECT_HOME": str(tmp_path / "prefect")}
    with distributed.Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, PATIENCE)

        def is_midway():
            info = client.scheduler_info()["workers"]
            [doomed] = [address for address in info if info[address]["name"] == "doomed"]
            return client.has_what()[doomed] and client.processing()[doomed]

        for kill in (False, True):
            project.database.unlink(missing_ok=True)
            night = processes.start("regimewatch", "run", cwd=project.folder, env=env)
            if kill:
                until(is_midway)
                processes.kill(workers["doomed"])
            assert night.wait(PATIENCE) == 0
            pd.testing.assert_frame_equal(regimes(project), expected, rtol=1e-5)


def test_a_cluster_without_a_gpu_worker_is_an_error(tmp_path, processes, scheduler, prefect_server):
    start_worker(processes, scheduler, "cpu")
    project = site(tmp_path / "project", 2, on_dask(scheduler, require_gpu="true", wait=3))
    done = project.command("run", env=os.environ | prefect_server)
    assert done.returncode == 1
    assert "GPU=1" in done.stderr
    assert len(project.sql("FROM observations")) == 240


def test_a_stopped_scheduler_is_an_error(tmp_path, processes, scheduler, prefect_server):
    processes.kill(processes.started[0])
    project = site(tmp_path / "project", 2, on_dask(scheduler, wait=1))
    done = project.command("run", env=os.environ | prefect_server)
    assert done.returncode == 1
    assert "Timed out trying to connect" in done.stderr
    assert "Traceback" not in done.stderr
