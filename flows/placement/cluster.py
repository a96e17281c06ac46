"""Fitting on a Dask cluster. Batches go through its scheduler, so no storage is shared."""

import time
from collections.abc import Sequence
from typing import Any

from prefect import task
from prefect.futures import PrefectFuture

from regimewatch.flows.steps import UNSTORED
from regimewatch.tasks.prepare.batches import PlacementError, fit_packed
from regimewatch.tasks.settings.running import Fitting

_POLL_SECONDS = 0.5


def send(batches: Sequence[bytes], settings: Fitting) -> list[bytes | PlacementError]:
    """Run a task for each batch. Dask itself gives a dead worker's tasks to the others."""
    try:
        from dask.base import annotate
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise PlacementError("Dask is not installed. Install regimewatch[dask].") from None

    resources = {"GPU": 1} if settings.require_gpu else {}
    deadline = time.monotonic() + settings.timeout
    patience = min(settings.wait, settings.timeout)
    with DaskTaskRunner(address=settings.scheduler, client_kwargs={"timeout": patience}) as runner:
        _wait_for_worker(runner.client, resources, patience)
        with annotate(resources=resources):
            futures = [
                runner.submit(
                    task(name=f"fit batch {number}", **UNSTORED)(fit_packed), {"packed": batch}
                )
                for number, batch in enumerate(batches, 1)
            ]
        return [_answer(future, deadline, settings) for future in futures]


def _wait_for_worker(client: Any, resources: dict[str, int], seconds: float) -> None:
    """Dask would wait for ever, for a worker or for a resource that no worker has."""
    deadline = time.monotonic() + seconds
    while not any(
        resources.keys() <= worker["resources"].keys()
        for worker in client.scheduler_info(n_workers=-1)["workers"].values()
    ):
        if time.monotonic() > deadline:
            wanted = 'worker that was started with --resources "GPU=1"' if resources else "worker"
            raise PlacementError(f"The cluster has no {wanted}.")
        time.sleep(_POLL_SECONDS)


def _answer(
    future: PrefectFuture[bytes], deadline: float, settings: Fitting
) -> bytes | PlacementError:
    try:
        # Past the deadline there is still a moment to collect what has finished.
        return future.result(timeout=max(deadline - time.monotonic(), _POLL_SECONDS))
    except TimeoutError:
        return PlacementError(f"The cluster gave no answer in {settings.timeout:g} s.")
    except Exception as error:  # whatever the worker raised, or Dask's word that it kept dying
        return PlacementError.of(error)
