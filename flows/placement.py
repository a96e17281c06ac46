"""Fit a night's series where the settings say."""

from regimewatch.tasks.deployment import Fitting
from regimewatch.tasks.fitting import Batch, Fitted, Job, PlacementError, fit_batch, unfitted


def fit_jobs(jobs: list[Job], settings: Fitting) -> Fitted:
    """Fit every job. If that cannot be done, each job's result is an error that says why."""
    batch = Batch(jobs, settings.require_gpu)
    try:
        return fit_batch(batch)
    except PlacementError as error:
        return unfitted(batch, str(error))
