"""Fitting on Prefect workers. Batches go through shared storage: parameters hold only 512 KB."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import cast
from uuid import uuid4

import fsspec
from prefect import flow, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import FlowRun
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelling

from regimewatch.tasks.prepare.batches import PlacementError, fit_packed
from regimewatch.tasks.settings.running import Fitting

_POLL_SECONDS = 1.0


@flow(name="regimewatch-fit", persist_result=False)
def fit(batch: str) -> None:
    """Fit the batch at this path or URL, and leave the results beside it. Uses no database."""
    files, path = fsspec.url_to_fs(batch)
    if not files.exists(path):
        raise PlacementError(f"The worker cannot see {batch}. It must share that storage.")
    files.pipe_file(_results(path), fit_packed(files.cat_file(path)))


def send(batches: Sequence[bytes], settings: Fitting) -> list[bytes | PlacementError]:
    """Start a run of `fit` for each batch, and wait for them. Nothing is left behind."""
    files, folder = fsspec.url_to_fs(settings.storage)
    files.makedirs(folder, exist_ok=True)
    names = [f"{uuid4().hex}.batch" for _ in batches]
    with get_client(sync_client=True) as client, ExitStack() as cleanup:
        runs = []
        for name, batch in zip(names, batches, strict=True):
            cleanup.callback(_remove, files, f"{folder}/{name}")
            files.pipe_file(f"{folder}/{name}", batch)
            runs.append(_start(f"{settings.storage}/{name}", settings))
            cleanup.callback(_abandon, client, runs[-1])
        return [
            _failure(run, settings) or files.cat_file(_results(f"{folder}/{name}"))
            for name, run in zip(names, _wait(client, runs, settings), strict=True)
        ]


def _results(batch: str) -> str:
    return f"{batch}.fitted"


def _start(batch: str, settings: Fitting) -> FlowRun:
    try:
        return cast(
            FlowRun, run_deployment(settings.deployment, parameters={"batch": batch}, timeout=0)
        )
    except ObjectNotFound:
        raise PlacementError(
            f"The Prefect server has no deployment {settings.deployment}. "
            "Set PREFECT_API_URL to the workers' server, and run `prefect deploy --all` there."
        ) from None


def _wait(client: SyncPrefectClient, runs: list[FlowRun], settings: Fitting) -> list[FlowRun]:
    """The runs as they are once all have ended, or time is up. Prefect would wait for ever."""
    started = time.monotonic()
    while not all(run.state and run.state.is_final() for run in runs):
        unclaimed = all(run.state and run.state.is_scheduled() for run in runs)
        waited = time.monotonic() - started
        if waited > settings.timeout or (unclaimed and waited > settings.wait):
            break
        time.sleep(_POLL_SECONDS)
        runs = [client.read_flow_run(run.id) for run in runs]
    return runs


def _failure(run: FlowRun, settings: Fitting) -> PlacementError | None:
    if run.state is None or run.state.is_scheduled():
        return PlacementError(f"No worker of the pool {run.work_pool_name} took the work in time.")
    if not run.state.is_final():
        return PlacementError(
            f"A worker gave no answer in {settings.timeout:g} s. It may have died."
        )
    if not run.state.is_completed():
        return PlacementError(f"A worker's run ended as {run.state.name}: {run.state.message}")
    return None


def _abandon(client: SyncPrefectClient, run: FlowRun) -> None:
    """See that no worker takes up, or goes on with, a run that nobody waits for."""
    state = client.read_flow_run(run.id).state
    if state and not state.is_final():
        client.set_flow_run_state(run.id, Cancelling(message="The night stopped waiting."))


def _remove(files: fsspec.AbstractFileSystem, batch: str) -> None:
    for path in (batch, _results(batch)):
        with suppress(FileNotFoundError):
            files.rm_file(path)
