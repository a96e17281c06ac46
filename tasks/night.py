"""The steps of one night. Each takes values and returns one; flows/nightly.py orders them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from regimewatch.storage import amending, calendar, runs
from regimewatch.storage import outbox as stored_outbox
from regimewatch.storage.database import Connection, Store, exists, locked, reading
from regimewatch.storage.errors import StorageError
from regimewatch.storage.runs import RunProblem
from regimewatch.storage.tables import Row, append_rows
from regimewatch.tasks.config import Settings, load_settings
from regimewatch.tasks.delivery import outbox
from regimewatch.tasks.delivery.outgoing import beat
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.history import loading, occasions, storing
from regimewatch.tasks.history.clock import Reckoning, reckon
from regimewatch.tasks.history.freshness import Outcome
from regimewatch.tasks.history.renaming import follow_renames
from regimewatch.tasks.incidents import health
from regimewatch.tasks.incidents.deciding import advance
from regimewatch.tasks.incidents.stored import stored_state
from regimewatch.tasks.prepare.batches import Fitted
from regimewatch.tasks.prepare.watches import Planned, Result, Unfitted, expand, plan, with_fits
from regimewatch.tasks.present.links import linked
from regimewatch.tasks.present.messages import Message, compose
from regimewatch.tasks.present.weekly import weekly_messages
from regimewatch.tasks.results import fits_of, regime_rows, store_results
from regimewatch.tasks.sources.base import Fetched

log = logging.getLogger(__name__)

_NOT_CONVERGED = "The sampler did not converge, so the exact result is stored, and does not alert."


class Night(NamedTuple):
    """Which night it is, and the right to write its database."""

    settings: Settings
    folder: Path
    store: Store
    as_of: date
    stored: bool  # False for a night before the latest stored one, which only prints
    notes: list[str]
    clock_was_ahead: bool = False  # so that stored nights bear dates that have not come


class Run(NamedTuple):
    """A night's transaction."""

    night: Night
    db: Connection
    run_id: int


class Found(NamedTuple):
    """What came of a night's sources and watches."""

    results: Sequence[Result]
    regimes: Sequence[Row]
    problems: list[RunProblem]
    notes: list[str]


@dataclass
class Summary:
    """What a night did, for its owner."""

    as_of: date
    stored: bool
    regimes: list[Row]
    messages: list[Message]
    problems: list[RunProblem]
    notes: list[str]
    report: Path | None

    @classmethod
    def of(
        cls, night: Night, found: Found, messages: Sequence[Message], late: Sequence[RunProblem]
    ) -> "Summary":
        """`late` is what failed after the night was stored."""
        has_report = night.stored and all(problem.subject != "report" for problem in late)
        report = night.settings.report_path if has_report else None
        problems, notes = [*found.problems, *late], night.notes + found.notes + night.store.notices
        return cls(
            night.as_of, night.stored, [*found.regimes], [*messages], problems, notes, report
        )


@contextmanager
def open_night(config: Path, as_of: date | None) -> Iterator[Night]:
    """Read the settings, become the database's only writer, and settle which night it is."""
    settings = load_settings(config)
    today = settings.schedule.today()
    with locked(settings.database, create=True) as store:
        latest, was_ahead, doubt = _reckon(store, today)
        if as_of and as_of > max(today, latest):
            raise SettingsError(f"--as-of {as_of} is in the future. Today is {today}.")
        # After a change of time zone, today can be before the latest night.
        as_of, notes = as_of or max(today, latest), [doubt] if doubt else []
        if as_of < latest:
            notes.append(f"Nothing was stored or sent: the latest night is {latest}.")
        if not settings.watch:
            notes.append(f"{config.name} has no [watch.NAME], so nothing is fitted.")
        folder = config.absolute().parent
        yield Night(settings, folder, store, as_of, as_of >= latest, notes, was_ahead)


@contextmanager
def transaction(night: Night) -> Iterator[Run]:
    """Everything inside is published together or not at all. A past night never is."""
    with night.store.transaction(publish=night.stored) as db:
        if night.clock_was_ahead:
            amending.redate(db, night.as_of)
        run_id = runs.start_run(db, night.as_of, simulated=night.settings.simulated)
        night.notes.extend(
            follow_renames(db, night.settings.series, night.folder, night.as_of, run_id)
        )
        yield Run(night, db, run_id)


def store_observations(run: Run, fetched: Sequence[Fetched]) -> Sequence[Outcome]:
    """Store what the sources gave. One that failed keeps the data that it had."""
    log.info("Storing observations")
    sources = storing.store(run.db, fetched, run.run_id, run.night.as_of)
    freshness = [
        vars(s) | {"source": s.name, "run_id": run.run_id, "notes": "\n".join(s.notes) or None}
        for s in sources
    ]
    append_rows(run.db, "source_outcomes", freshness)
    return sources


def standardize(run: Run, sources: Sequence[Outcome]) -> Sequence[Planned]:
    """Make a job of each watch, from what these sources had published by the night."""
    log.info("Standardizing")
    settings = run.night.settings
    observed = loading.load(
        run.db, {s.name: settings.series[s.name] for s in sources}, run.night.as_of
    )
    return list(plan(expand(settings.watch, observed), observed))


def store_regimes(
    run: Run, sources: Sequence[Outcome], planned: Sequence[Planned], fitted: Fitted
) -> Found:
    """Store each watch's regimes, or why it has no new ones."""
    log.info("Storing regimes")
    results = list(with_fits(planned, iter(fitted.results)))
    fits = fits_of(results)
    regimes = list(regime_rows(fits))
    problems = [RunProblem(source.name, text) for source in sources for text in source.problems]
    problems += [
        RunProblem(f"watch {watch.name}", fit.message)
        for watch, fit, _ in results
        if isinstance(fit, Unfitted) and fit.status == "failed"
    ]
    notes = [f"{source.name}: {note}" for source in sources for note in source.notes]
    faults, remarks = occasions.refresh(run.db, run.night.settings.calendar)
    problems, notes = problems + [RunProblem("calendar", text) for text in faults], notes + remarks
    notes += [f"{name}: {_NOT_CONVERGED}" for name, fit in fits.items() if not fit.converged]
    store_results(run.db, run.run_id, results, regimes)
    runs.add_problems(run.db, run.run_id, problems)
    runs.finish_run(run.db, run.run_id, fitted.device)
    return Found(results, regimes, problems, [*notes, *fitted.notes])


def track_changes(run: Run, sources: Sequence[Outcome], found: Found) -> Sequence[Message]:
    """Match the fits against the known changes, and put what is news in the outbox."""
    log.info("Tracking changes")
    db, as_of = run.db, run.night.as_of
    states = [*map(health.of_source, sources), *health.of_watches(found.results)]
    with stored_state(db, as_of) as state:
        states += health.of_pages(found.results, state)
        news = advance(state, as_of, found.results, states)
    messages = compose(news, as_of, stored_outbox.count_raised(db, as_of), calendar.read(db))
    settings = run.night.settings
    messages = linked(messages + weekly_messages(db, as_of, settings.weekly), settings.report_url)
    outbox.enqueue(db, messages, as_of, settings.alerts)
    return messages


def deliver_alerts(run: Run, found: Found, messages: Sequence[Message]) -> Sequence[RunProblem]:
    """Send all that is owed, from earlier nights too, and call the heartbeat."""
    log.info("Delivering alerts (%d new)", len(messages))
    settings = run.night.settings
    failures = outbox.deliver(run.night.store, settings.alerts, fits_of(found.results))
    problems = [RunProblem("alerts", failure) for failure in failures]
    if settings.heartbeat and (failure := beat(settings.heartbeat)):
        problems.append(RunProblem("heartbeat", failure))
    return _stored_late(run, problems)


def write_report(run: Run, late: Sequence[RunProblem]) -> Sequence[RunProblem]:
    """Write the report, and return `late` with its own failure. The night stands regardless."""
    from regimewatch.tasks.present.report import page

    log.info("Writing the report")
    target = run.night.settings.report_path
    try:
        page.write_report(run.night.store.path, target)
    except (StorageError, OSError) as error:
        return [
            *late,
            *_stored_late(run, [RunProblem("report", f"Cannot write {target}: {error}")]),
        ]
    return late


def _reckon(store: Store, today: date) -> Reckoning:
    if not exists(store.path):
        return Reckoning()
    with reading(store.path) as db:
        return reckon(db, today)


def _stored_late(run: Run, problems: list[RunProblem]) -> list[RunProblem]:
    if problems:
        with run.night.store.transaction() as db:
            runs.add_problems(db, run.run_id, problems)
    return problems
