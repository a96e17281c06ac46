"""prefect.yaml as committed, on a real server with real workers."""

import os
from pathlib import Path

import pytest

from regimewatch.models.runtime.device import describe
from tests.flows.conftest import PATIENCE, Processes, add_own_modules, until
from tests.support.nights import BLOG, Project, visits

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
POOLS = ("regimewatch", "regimewatch-gpu")
DATA = visits((60, 500), (60, 900))
REGIMES = "SELECT start_date, end_date, estimate, estimate_low FROM regimes ORDER BY 1"


def on_workers(folder, **fitting):
    keys = {"placement": '"workers"', "storage": '"batches"', "retries": 0, **fitting}
    project = Project(
        folder, BLOG + "[fitting]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items())
    )
    project.export(DATA)
    return project


@pytest.fixture(scope="module")
def deployed(api, prefect_server, tmp_path_factory):
    """The project that the deployment names, and the two deployments."""
    folder = tmp_path_factory.mktemp("deployed")
    shared = (folder / "shared").as_uri()
    project = on_workers(
        folder / "project", storage=f'"{shared}"', fallback='"none"', wait=PATIENCE
    )
    with Processes(folder) as processes:
        for pool in POOLS:  # a worker makes its pool
            start = ("worker", "start", "--pool", pool, "--type", "process", "--run-once")
            assert processes.start("prefect", *start, env=prefect_server).wait(PATIENCE) == 0
        env = prefect_server | {"REGIMEWATCH_CONFIG": str(project.config)}
        deploy = processes.start("prefect", "deploy", "--all", cwd=ROOT, env=env)
        assert deploy.wait(PATIENCE) == 0
    nightly = api.get("deployments/name/regimewatch/nightly")
    api.post(f"deployments/{nightly['id']}/pause_deployment")  # in case it is 06:00
    return project, nightly, api.get("deployments/name/regimewatch-fit/gpu")


@pytest.fixture
def worker(deployed, processes, prefect_server, tmp_path_factory):
    def start(pool):
        folder = tmp_path_factory.mktemp("worker")
        add_own_modules(folder)
        env = prefect_server | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
        return processes.start("prefect", "worker", "start", "--pool", pool, cwd=folder, env=env)

    return start


@pytest.fixture
def run(deployed, prefect_server):
    return lambda project: project.command("run", env=os.environ | prefect_server)


def test_what_was_deployed(deployed):
    project, nightly, gpu = deployed
    [schedule] = [entry["schedule"] for entry in nightly["schedules"]]
    assert (schedule["cron"], schedule["timezone"]) == ("0 6 * * *", "UTC")
    assert nightly["global_concurrency_limit"]["limit"] == 1
    assert nightly["concurrency_options"]["collision_strategy"] == "ENQUEUE"
    assert nightly["parameters"] == {"config": str(project.config)}
    assert list(nightly["parameter_openapi_schema"]["properties"]) == ["config", "as_of"]
    assert (nightly["work_pool_name"], gpu["work_pool_name"]) == POOLS
    for deployment in (nightly, gpu):
        assert not deployment["pull_steps"]
        assert deployment["job_variables"]["env"]["DO_NOT_TRACK"] == "1"


def test_with_no_worker_the_night_falls_back(tmp_path, run, deployed, api):
    project = on_workers(tmp_path, wait=1)
    done = run(project)
    assert done.returncode == 0
    assert "No worker of the pool regimewatch-gpu" in done.stderr
    assert len(project.sql(REGIMES)) == 2
    assert not api.runs(deployed[2], "SCHEDULED")
    assert not list((tmp_path / "batches").iterdir())


def test_a_worker_without_the_required_gpu_is_an_error(tmp_path, run, worker, monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    worker("regimewatch-gpu")
    project = Project(tmp_path)
    project.export(DATA)
    project.night()
    earlier = project.sql(REGIMES)
    assert earlier
    project = on_workers(tmp_path, require_gpu="true", fallback='"none"', wait=PATIENCE)
    done = run(project)
    assert done.returncode == 1
    assert "A GPU is required" in done.stderr
    assert project.sql(REGIMES) == earlier


def test_a_killed_worker_is_given_up_on(tmp_path, worker, processes, deployed, api, prefect_server):
    doomed = worker("regimewatch-gpu")
    until(lambda: "started" in doomed.log.read_text())
    project = on_workers(tmp_path, timeout=20)
    night = processes.start("regimewatch", "run", cwd=tmp_path, env=prefect_server)
    until(lambda: api.runs(deployed[2], "PENDING", "RUNNING"))
    processes.kill(doomed)
    assert night.wait(PATIENCE) == 0
    assert "no answer in 20 s" in night.log.read_text()
    assert len(project.sql(REGIMES)) == 2


def test_two_pools_complete_two_nights_into_one_history(deployed, worker, processes, api, tmp_path):
    project, nightly, gpu = deployed
    # A worker took the only slot and died.
    stuck = api.start(nightly)
    assert (
        api.post(f"flow_runs/{stuck['id']}/set_state", state={"type": "PENDING"})["status"]
        == "ACCEPT"
    )
    fitted_before = len(api.runs(gpu, "COMPLETED"))
    worker("regimewatch-gpu")
    for days in (100, 120):
        project.export(DATA.iloc[:days])
        runner = worker("regimewatch")  # each from a folder of its own
        night = api.start(nightly)
        assert api.ending(night)["type"] == "COMPLETED"
        processes.kill(runner)
    assert project.sql("SELECT status, device FROM runs") == [("ok", describe())] * 2
    assert len(api.runs(gpu, "COMPLETED")) == fitted_before + 2

    here = Project(tmp_path)
    here.export(DATA)
    here.night()
    assert project.sql(REGIMES) == here.sql(REGIMES)

    of_night = {"id": {"any_": [night["id"]]}}
    [artifact] = api.post("artifacts/filter", flow_runs=of_night)
    assert "2024-03-01" in artifact["data"]
    assert "No new alert" in artifact["data"]
    names = {task["name"] for task in api.post("task_runs/filter", flow_runs=of_night)}
    assert {"read files", "standardize", "store regimes"} <= names
    # A slot whose lease a restarted server has forgotten is freed too.
    assert api.get(f"deployments/{nightly['id']}")["global_concurrency_limit"][
        "slot_decay_per_second"
    ]


def test_a_relative_path_is_refused(deployed, worker, api):
    worker("regimewatch")
    state = api.ending(api.start(deployed[1], parameters={"config": "regimewatch.toml"}))
    assert state["type"] == "FAILED"
    assert "absolute path" in state["message"]
