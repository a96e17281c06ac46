"""The one fitting function, which every interface and every placement calls."""

from collections.abc import Sequence
from itertools import chain

from regimewatch.models.errors import FitError
from regimewatch.models.exact import fit_exact
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job

JOBS_AT_ONCE = 4096  # bounds the memory that posteriors take before they are summarized


def fit_many(jobs: Sequence[Job]) -> list[Fit | FitError]:
    """Fit every job. One that cannot be fitted gives its error, and spoils no other."""
    chunks = (jobs[first : first + JOBS_AT_ONCE] for first in range(0, len(jobs), JOBS_AT_ONCE))
    return list(chain.from_iterable(map(fit_exact, chunks)))
