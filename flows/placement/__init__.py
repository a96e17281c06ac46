"""Fit a night's series where the settings say, and fall back where that fails."""

import logging
from collections.abc import Sequence

from regimewatch.flows.placement import cluster, workers
from regimewatch.tasks.night import Night
from regimewatch.tasks.prepare.batches import (
    Batch,
    Fitted,
    PlacementError,
    fit_batch,
    listed,
    pack,
    unfitted,
    unpack,
)
from regimewatch.tasks.prepare.reusing import fit_changed
from regimewatch.tasks.prepare.watches import Planned, jobs_of
from regimewatch.tasks.settings.running import Fitting

# How each placement sends batches, and their usual size. A Prefect worker starts a process for
# each one, so it gets few; Dask gets many, so that a lost worker loses little.
_ELSEWHERE = {"workers": (workers.send, 5000), "dask": (cluster.send, 250)}


def fit(planned: Sequence[Planned], night: Night) -> Fitted:
    """Fit every job that has changed since the last night."""
    jobs, settings = jobs_of(planned), night.settings.fitting
    return fit_changed(jobs, place, settings, night.store.path, keep=night.stored)


def place(whole: Batch, settings: Fitting) -> Fitted:
    """If that cannot be done, each job's result is an error that says why."""
    jobs = whole.jobs
    logging.getLogger(__name__).info("Fitting %d series", len(jobs))
    if settings.placement == "process" or not jobs:
        return _fit_here(whole)
    size = settings.batch_size or _ELSEWHERE[settings.placement][1]
    batches = [
        Batch(jobs[at : at + size], settings.require_gpu) for at in range(0, len(jobs), size)
    ]
    parts = [
        answer if isinstance(answer, Fitted) else _fall_back(batch, answer, settings)
        for batch, answer in zip(batches, _fit_elsewhere(batches, settings), strict=True)
    ]
    return Fitted(
        [result for part in parts for result in part.results],
        listed(part.device for part in parts),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _fit_here(batch: Batch) -> Fitted:
    try:
        return fit_batch(batch)
    except Exception as error:  # such as a GPU out of memory: the night's other work must stand
        return unfitted(batch, str(PlacementError.of(error)))


def _fit_elsewhere(batches: list[Batch], settings: Fitting) -> list[Fitted | PlacementError]:
    """Each batch's results or its last error. Only those that failed are sent again."""
    send = _ELSEWHERE[settings.placement][0]
    answers: dict[int, Fitted | PlacementError] = {}
    owed = list(range(len(batches)))
    for _ in range(1 + settings.retries):
        try:
            sent = send([pack(batches[number]) for number in owed], settings)
            answers.update(zip(owed, map(_opened, sent), strict=True))
        except Exception as error:  # the server, the cluster or the storage
            answers.update(dict.fromkeys(owed, PlacementError.of(error)))
        owed = [number for number in owed if isinstance(answers[number], PlacementError)]
        if not owed:
            break
    return list(answers.values())


def _opened(answer: bytes | PlacementError) -> Fitted | PlacementError:
    try:
        return unpack(answer, Fitted) if isinstance(answer, bytes) else answer
    except PlacementError as error:
        return error


def _fall_back(batch: Batch, error: PlacementError, settings: Fitting) -> Fitted:
    cause = f"Fitting on {settings.placement} failed. {error}"
    if settings.fallback == "none":
        return unfitted(batch, cause)
    return _fit_here(batch)._replace(notes=(f"{cause} Fell back to the run's own process.",))
