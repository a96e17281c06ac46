"""The one fitting function, which every interface and every placement calls."""

from collections.abc import Sequence
from importlib import import_module

import jax

from regimewatch.models.errors import FitError
from regimewatch.models.exact.fits import alone
from regimewatch.models.exact.successes import fit_with_successes
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.models.regimes import model_for
from regimewatch.models.runtime import device

JOBS_AT_ONCE = 2048  # bounds the memory that posteriors take before they are summarized


def fit_many(jobs: Sequence[Job], once: bool = False) -> list[Fit | FitError]:
    """Fit every job. One that cannot be fitted gives its error, and spoils no other.

    `once` says that the process will fit little else, so that a small job is better compiled
    quickly than well.
    """
    chunks = (jobs[first : first + JOBS_AT_ONCE] for first in range(0, len(jobs), JOBS_AT_ONCE))
    return [_refined(fit) for chunk in chunks for fit in fit_with_successes(chunk, once)]


def _refined(exact: Fit | FitError) -> Fit | FitError:
    """Every method starts from the exact fit. Its module, and so NumPyro, loads on first use."""
    if isinstance(exact, FitError) or exact.job.options.method == "exact":
        return exact
    options = exact.job.options
    home = model_for(options).sampler if options.method == "nuts" else options.method
    with jax.default_device(device.using(device.host())):  # its steps are small, and one by one
        return alone(import_module(f"regimewatch.models.sampling.{home}").refine, exact)
