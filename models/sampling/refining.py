"""What every method that starts from an exact fit keeps of it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Floats, Job


def moved(
    exact: Fit,
    dates: Iterable[Iterable[int]],
    estimate: Floats,
    sides: tuple[Floats, Floats] | None = None,
) -> tuple[Change, ...]:
    """The boundaries at new (earliest, at, latest) dates. How sure each is does not change."""
    left, right = sides or (estimate[:-1], estimate[1:])
    return tuple(
        replace(
            exact.boundaries[k],
            at=int(at),
            earliest=int(min(earliest, at)),
            latest=int(max(latest, at)),
            before=float(estimate[k]),
            after=float(estimate[k + 1]),
            left=float(left[k]),
            right=float(right[k]),
        )
        for k, (earliest, at, latest) in enumerate(dates)
    )


def exact_stands(exact: Fit, complaint: str, diagnostics: Mapping[str, Any]) -> Fit:
    """The result of a method that did not converge."""
    note = f"{complaint} This is the exact result, and it raises no alert."
    measures = {**exact.fit, **diagnostics}
    return replace(exact, fit=measures, notes=(*exact.notes, note), converged=False)


def label(job: Job, at: int) -> str:
    """An observation's date or label, for a note."""
    return str(job.index[at]).removesuffix(" 00:00:00")
