"""The night's steps as Prefect tasks: one for each step and each service, never each series."""

import logging

from prefect import Task

from regimewatch.flows.placement import fit_jobs
from regimewatch.flows.wrapping import step
from regimewatch.tasks import night as plain
from regimewatch.tasks.night import Night
from regimewatch.tasks.observing import fetching
from regimewatch.tasks.sources.base import Delivery, Request, Unavailable

log = logging.getLogger(__name__)

store_observations = step(plain.store_observations, "store observations")
standardize = step(plain.standardize, "standardize")
store_regimes = step(plain.store_regimes, "store regimes")
raise_alerts = step(plain.raise_alerts, "track changes")
deliver = step(plain.deliver, "deliver alerts")
report = step(plain.report, "write report")


def fetch(night: Night) -> None:
    """Ask every service at once, with retries, and read the files meanwhile."""
    log.info("Fetching")
    requests = plain.plan(night)
    asked = {r.name: _fetch_from_service(r).submit(r) for r in requests if r.source.remote}
    read = step(_read_files, "read files")([r for r in requests if r.name not in asked])
    for request in requests:
        try:
            future = asked.get(request.name)
            night.deliveries.append(future.result() if future else read[request.name])
        except Unavailable as error:
            night.deliveries.append(fetching.failed(request, error))


def fit(night: Night) -> None:
    """Fit every job in one batch, wherever the settings place the work."""
    log.info("Fitting %d series", len(night.jobs))
    fitted = fit_jobs([job for _, job in night.jobs], night.settings.fitting)
    plain.accept_fits(night, fitted.results, fitted.device)
    night.summary.notes += fitted.notes


def _fetch_from_service(request: Request) -> Task[[Request], Delivery]:
    return step(fetching.fetch, "fetch").with_options(
        task_run_name=f"fetch {request.name}".replace("{", "{{").replace("}", "}}"),
        retries=len(fetching.RETRY_DELAYS),
        retry_delay_seconds=list(fetching.RETRY_DELAYS),
    )


def _read_files(requests: list[Request]) -> dict[str, Delivery]:
    return {request.name: fetching.fetch(request) for request in requests}
