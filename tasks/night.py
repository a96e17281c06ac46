"""The steps of one night, as plain functions. flows/nightly.py puts them in order."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.storage import runs
from regimewatch.storage.database import Connection, Store, locked, reading
from regimewatch.storage.errors import StorageError
from regimewatch.storage.runs import Problem
from regimewatch.storage.tables import Row, append_rows
from regimewatch.tasks import health
from regimewatch.tasks.alerts import nightly as alerts
from regimewatch.tasks.alerts.heartbeat import beat
from regimewatch.tasks.alerts.inputs import Watched
from regimewatch.tasks.alerts.messages import Message
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.observing import fetching, loading, storing
from regimewatch.tasks.observing.freshness import Outcome
from regimewatch.tasks.results import Unfitted, regime_rows, store_results
from regimewatch.tasks.settings import Settings, load_settings
from regimewatch.tasks.sources.base import Delivery, Request
from regimewatch.tasks.watches import Watch, build_job, expand, fingerprint, is_waiting

log = logging.getLogger(__name__)

_NOT_CONVERGED = "The sampler did not converge, so the exact result is stored, and does not alert."


@dataclass
class Summary:
    """What a night did, for its owner."""

    as_of: date
    stored: bool  # False for a night before the latest stored one, which only prints
    regimes: list[Row] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    report: Path | None = None


class Night:
    """What the steps hand to each other. Not a dataclass, so Prefect never looks inside it."""

    db: Connection  # with `run_id`, set inside `transaction`
    run_id: int

    def __init__(self, settings: Settings, folder: Path, store: Store, summary: Summary) -> None:
        self.settings = settings
        self.folder = folder
        self.store = store
        self.summary = summary
        self.deliveries: list[Delivery] = []
        self.sources: list[Outcome] = []
        self.observed: dict[str, loading.Observed] = {}
        self.jobs: list[tuple[Watch, Job]] = []
        self.results: list[tuple[Watch, Fit | Unfitted]] = []
        self.fits: dict[str, Fit] = {}
        self.device = ""


@contextmanager
def open_night(config: Path, as_of: date | None) -> Iterator[Night]:
    """Read the settings, become the database's only writer, and settle which night it is."""
    settings = load_settings(config)
    today = settings.schedule.today()
    with locked(settings.database, create=True) as store:
        latest = _latest_night(store) or date.min
        if as_of and as_of > max(today, latest):
            raise SettingsError(f"--as-of {as_of} is in the future. Today is {today}.")
        # After a change of time zone, today can be before the latest night.
        as_of = as_of or max(today, latest)
        summary = Summary(as_of, stored=as_of >= latest)
        if not summary.stored:
            summary.notes.append(f"Nothing was stored or sent: the latest night is {latest}.")
        if not settings.watch:
            summary.notes.append(f"{config.name} has no [watch.NAME], so nothing is fitted.")
        yield Night(settings, config.absolute().parent, store, summary)
        summary.notes += store.notices


@contextmanager
def transaction(night: Night) -> Iterator[None]:
    """Everything inside is published together or not at all. A past night never is."""
    with night.store.transaction(publish=night.summary.stored) as night.db:
        simulated = night.settings.simulated
        night.run_id = runs.start_run(night.db, night.summary.as_of, simulated=simulated)
        yield


def plan(night: Night) -> list[Request]:
    """What to ask of each source."""
    return fetching.plan(night.db, night.settings.series, night.folder, night.summary.as_of)


def store_observations(night: Night) -> None:
    """Store what the sources gave. One that failed keeps the data that it had."""
    log.info("Storing observations")
    night.sources = storing.store(night.db, night.deliveries, night.run_id, night.summary.as_of)
    night.deliveries.clear()  # frees the files' values before the fit
    freshness = [
        vars(s) | {"source": s.name, "run_id": night.run_id, "notes": "\n".join(s.notes) or None}
        for s in night.sources
    ]
    append_rows(night.db, "source_outcomes", freshness)
    for source in night.sources:
        night.summary.problems += [Problem(source.name, text) for text in source.problems]
        night.summary.notes += [f"{source.name}: {note}" for note in source.notes]


def standardize(night: Night) -> None:
    """Make a job of each watch, from the data that was published by the night."""
    log.info("Standardizing")
    night.observed = loading.load(night.db, night.settings.series, night.summary.as_of)
    for watch in expand(night.settings.watch, night.observed):
        try:
            night.jobs.append((watch, build_job(watch, night.observed)))
        except FitError as error:
            night.results.append((watch, _unfitted(night, watch, error)))


def accept_fits(night: Night, fits: Sequence[Fit | FitError], device: str) -> None:
    """Take what came of the jobs, in their order."""
    night.device = device
    for (watch, _), fit in zip(night.jobs, fits, strict=True):
        if isinstance(fit, Fit):
            night.fits[watch.name] = fit
            night.results.append((watch, fit))
            if not fit.converged:
                night.summary.notes.append(f"{watch.name}: {_NOT_CONVERGED}")
        else:
            night.results.append((watch, _unfitted(night, watch, fit)))


def store_regimes(night: Night) -> None:
    """Store each watch's regimes, or why it has no new ones."""
    log.info("Storing regimes")
    night.summary.regimes = list(regime_rows(night.fits))
    night.summary.problems += [
        Problem(f"watch {watch.name}", result.message)
        for watch, result in night.results
        if isinstance(result, Unfitted) and result.status == "failed"
    ]
    store_results(night.db, night.run_id, night.results, night.summary.regimes)
    runs.add_problems(night.db, night.run_id, night.summary.problems)
    runs.finish_run(night.db, night.run_id, night.device)


def raise_alerts(night: Night) -> None:
    """Match the fits against the known changes, and put what is news in the outbox."""
    if not night.summary.stored:
        return
    log.info("Tracking changes")
    watched = [
        Watched(w.name, fit, w.settings, fingerprint(w, fit.job, night.observed), w.site)
        for w, fit in night.results
        if isinstance(fit, Fit)
    ]
    states = [*map(health.of_source, night.sources), *health.of_watches(night.results)]
    decision = alerts.decide(night.db, night.summary.as_of, watched, states)
    alerts.store(night.db, decision, night.settings.alerts)
    night.summary.messages = decision.messages


def deliver(night: Night) -> None:
    """Send all that is owed, from earlier nights too, and call the heartbeat."""
    log.info("Delivering alerts")
    failures = alerts.deliver(night.store, night.settings.alerts, night.fits)
    problems = [Problem("alerts", failure) for failure in failures]
    if night.settings.heartbeat and (failure := beat(night.settings.heartbeat)):
        problems.append(Problem("heartbeat", failure))
    _add_late_problems(night, problems)


def report(night: Night) -> None:
    """Write the report. The night stands even if this fails."""
    from regimewatch.tasks.report.page import write_report

    log.info("Writing the report")
    target = night.settings.report_path
    try:
        write_report(night.store.path, target)
    except (StorageError, OSError) as error:
        _add_late_problems(night, [Problem("report", f"Cannot write {target}: {error}")])
    else:
        night.summary.report = target


def _latest_night(store: Store) -> date | None:
    if not store.path.exists():
        return None
    with reading(store.path) as db:
        last = runs.last_run(db)
    return last["as_of"] if last else None


def _unfitted(night: Night, watch: Watch, error: FitError) -> Unfitted:
    return Unfitted("waiting" if is_waiting(watch, night.observed) else "failed", str(error))


def _add_late_problems(night: Night, problems: list[Problem]) -> None:
    if problems:
        night.summary.problems += problems
        with night.store.transaction() as db:
            runs.add_problems(db, night.run_id, problems)
