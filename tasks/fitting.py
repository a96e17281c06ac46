"""Fit one batch of series, in whichever process it has been sent to."""

from dataclasses import dataclass

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job

__all__ = ["Batch", "Fitted", "Job", "PlacementError", "fit_batch", "unfitted"]


@dataclass(frozen=True)
class Batch:
    """What is sent to be fitted."""

    jobs: list[Job]
    require_gpu: bool = False


@dataclass(frozen=True)
class Fitted:
    """What comes back: a result for each job, in order."""

    results: list[Fit | FitError]
    device: str
    notes: tuple[str, ...] = ()


class PlacementError(Exception):
    """A batch could not be fitted where it was sent. The message says why."""


def fit_batch(batch: Batch) -> Fitted:
    """Fit every job on this process's device."""
    # Imported here so that a process which only sends batches away never claims the GPU.
    from regimewatch.models.device import describe
    from regimewatch.models.fitting import fit_many

    device = describe()
    if batch.require_gpu and not device.startswith("gpu"):
        raise PlacementError(
            "A GPU is required, but JAX found none and would have used the CPU. "
            "Install regimewatch[cuda] where the fitting runs, or set require_gpu = false."
        )
    return Fitted(fit_many(batch.jobs), device)


def unfitted(batch: Batch, cause: str) -> Fitted:
    """The same failure for every job."""
    return Fitted([FitError(cause) for _ in batch.jobs], "none")
