"""What every method that starts from an exact fit keeps of it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from regimewatch.models.exact.fits import sizes_of
from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Job
from regimewatch.models.model import Description


def moved(exact: Fit, dates: Iterable[Iterable[int]], told: Description) -> tuple[Change, ...]:
    """The boundaries at new (earliest, at, latest) dates. How sure each is does not change."""
    return tuple(
        replace(
            change,
            at=int(at),
            earliest=int(min(earliest, at)),
            latest=int(max(latest, at)),
            **sizes,
        )
        for change, (earliest, at, latest), sizes in zip(
            exact.boundaries, dates, sizes_of(exact.job, told), strict=True
        )
    )


def exact_stands(exact: Fit, complaint: str, diagnostics: Mapping[str, Any]) -> Fit:
    """The result of a method that did not converge."""
    note = f"{complaint} This is the exact result, and it raises no alert."
    measures = {**exact.fit, **diagnostics}
    return replace(exact, fit=measures, notes=(*exact.notes, note), converged=False)


def label(job: Job, at: int) -> str:
    """An observation's date or label, for a note."""
    return str(job.index[at]).removesuffix(" 00:00:00")
