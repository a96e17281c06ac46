"""A job that is the same as last night's, under the same code, is not fitted again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.models.runtime.programs import source_digest
from regimewatch.storage import kept_fits
from regimewatch.tasks.prepare import packing
from regimewatch.tasks.prepare.batches import Batch, Fitted, listed
from regimewatch.tasks.settings.running import Fitting

MOST_KEPT = 2_000_000  # observations, of 24 bytes each
_LIBRARIES = ("jax", "numpyro", "numpy", "scipy", "holidays")


def fit_changed(
    jobs: Sequence[Job],
    fit: Callable[[Batch, Fitting], Fitted],
    settings: Fitting,
    database: Path,
    *,
    keep: bool,
) -> Fitted:
    """A result for each job, from `fit` only where none is kept. With `keep`, they are kept."""
    keys = {number: _key(jobs[number]) for number in _worth_keeping(jobs)}
    identity = _identity(settings)
    kept = _kept(database, identity)
    known = {number: kept[key] for number, key in keys.items() if key in kept}
    owed = [number for number in range(len(jobs)) if number not in known]
    batch = Batch([jobs[number] for number in owed], settings.require_gpu)
    fitted = fit(batch, settings) if owed or not jobs else Fitted([], "")

    results: dict[int, Fit | FitError] = dict(zip(owed, fitted.results, strict=True))
    tonight = {keys[number]: own for number, own in known.items()}
    for number, result in results.items():
        if number in keys and isinstance(result, Fit):
            tonight[keys[number]] = replace(result, job=None), fitted.device  # type: ignore[arg-type]
    if keep and tonight.keys() != kept.keys():
        kept_fits.write(database, identity + packing.dumps(tonight))

    results |= {number: replace(own, job=jobs[number]) for number, (own, _) in known.items()}
    devices = {fitted.device, *(device for _, device in known.values())} - {""}
    return Fitted([results[number] for number in range(len(jobs))], listed(devices), fitted.notes)


def _worth_keeping(jobs: Sequence[Job]) -> list[int]:
    """As many as there is room for: sampled fits first, and then the longest."""
    ranked = sorted(
        range(len(jobs)), key=lambda n: (jobs[n].options.method != "nuts", -len(jobs[n].y))
    )
    room = MOST_KEPT
    return [number for number in ranked if (room := room - len(jobs[number].y)) >= 0]


def _key(job: Job) -> str:
    return sha256(packing.dumps(job)).hexdigest()


def _kept(database: Path, identity: bytes) -> dict[str, tuple[Fit, str]]:
    """By key: each fit without its job, and the devices that it came from."""
    stored = kept_fits.read(database)
    if not stored or not stored.startswith(identity):
        return {}
    kept: Any = packing.loads(stored.removeprefix(identity))
    return dict(kept)


def _identity(settings: Fitting) -> bytes:
    """What can move a fit besides its job, and where it runs: a new place is to be tried."""
    parts = source_digest(), settings.model_dump_json(), *map(version, ("regimewatch", *_LIBRARIES))
    return sha256(repr(parts).encode()).digest()
