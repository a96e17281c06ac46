"""Fit one batch of series, in whichever process it has been sent to."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import NamedTuple, TypeVar

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.tasks.prepare import packing


@dataclass(frozen=True)
class Batch:
    """What is sent to be fitted."""

    jobs: list[Job]
    require_gpu: bool = False


class Fitted(NamedTuple):
    """What comes back: a result for each job, in order."""

    results: Sequence[Fit | FitError]
    device: str
    notes: tuple[str, ...] = ()


Content = TypeVar("Content", Batch, Fitted)


class PlacementError(Exception):
    """A batch could not be fitted where it was sent. The message says why."""

    @classmethod
    def of(cls, error: BaseException) -> "PlacementError":
        """Any failure as one of these."""
        return error if isinstance(error, cls) else cls(f"{type(error).__name__}: {error}")


def fit_batch(batch: Batch) -> Fitted:
    """Fit every job in this process, and name the devices that did the work."""
    # Imported here so that a process which only sends batches away never claims the GPU.
    from regimewatch.models.fitting import fit_many
    from regimewatch.models.runtime import device

    # Or JAX would take three quarters of a GPU's memory, however little of the work it gets.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if batch.require_gpu and not device.describe().startswith("gpu"):
        raise PlacementError(
            "A GPU is required, but JAX found none and would have used the CPU. "
            "Install regimewatch[cuda] where the fitting runs, or set require_gpu = false."
        )
    with device.recording() as used:
        results = fit_many(batch.jobs, once=True)
    return Fitted(results, listed(used) or device.describe(device.host()))


def listed(devices: Iterable[str]) -> str:
    """Devices, or lists of them, as one list."""
    return ", ".join(sorted({name for own in devices for name in own.split(", ")}))


def unfitted(batch: Batch, cause: str) -> Fitted:
    """The same failure for every job."""
    return Fitted([FitError(cause) for _ in batch.jobs], "none")


def pack(content: Batch | Fitted) -> bytes:
    """The form that travels between machines: a line with our version, and then only data."""
    parts = vars(content) if isinstance(content, Batch) else content._asdict()
    return f"{version('regimewatch')}\n".encode() + packing.dumps(parts)


def unpack(packed: bytes, kind: type[Content]) -> Content:
    """Undo `pack`. Another release might give other results, so its batches are refused."""
    line, _, data = packed.partition(b"\n")
    theirs, ours = line[:40].decode(errors="replace"), version("regimewatch")
    if theirs != ours:
        raise PlacementError(
            f"Regimewatch {theirs} sent work to {ours}. Install one version on both."
        )
    try:
        parts = packing.loads(data)
        return kind(**parts)
    except (TypeError, ValueError) as error:
        raise PlacementError(f"The batch is damaged, or is not one of ours: {error}") from None


def fit_packed(packed: bytes) -> bytes:
    """A worker's whole job."""
    return pack(fit_batch(unpack(packed, Batch)))
