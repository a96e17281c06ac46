"""Whether the nights are working, from the published database alone."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from regimewatch.storage import outbox, runs
from regimewatch.storage.database import Connection, exists, reading, why_waiting
from regimewatch.storage.errors import StorageError
from regimewatch.storage.regimes import count_watches
from regimewatch.storage.tables import Row
from regimewatch.tasks.config import Settings
from regimewatch.tasks.history.clock import ZONES_APART
from regimewatch.tasks.history.freshness import Outcome, freshness

_GRACE = timedelta(hours=2)  # for a night to finish


@dataclass(frozen=True)
class Status:
    """What an owner or a monitor wants to know."""

    last_run: Row
    overdue: bool
    is_ahead: bool
    problems: list[runs.RunProblem]
    sources: list[Outcome]
    watches: dict[str, int]  # how many have each outcome
    undelivered: list[outbox.Owed]
    waiting: str | None  # why other programs cannot see the last night yet

    @property
    def concerns(self) -> list[str]:
        """A few words for each thing that needs attention."""
        found = {
            "part of the last run failed": self.problems,
            "a night is overdue": self.overdue,
            "the last run is dated after today, so a clock is or was wrong": self.is_ahead,
            "data is stale": any(source.stale for source in self.sources),
            "alerts are undelivered": self.undelivered,
        }
        return [concern for concern, holds in found.items() if holds]


def read_status(settings: Settings) -> Status:
    """Raises StorageError if no night has been stored."""
    with reading(settings.database) as db:
        if not (last := runs.last_run(db)):
            raise StorageError(f"{settings.database} holds no night yet. Try `regimewatch run`.")
        return Status(
            last_run=last,
            overdue=last["started_at"].replace(tzinfo=UTC) < _expected_since(settings),
            is_ahead=_is_ahead(last, settings),
            problems=runs.problems_of(db, last["run_id"]),
            sources=_freshness(db, settings),
            watches=count_watches(db),
            undelivered=outbox.undelivered(db, settings.alerts),
            waiting=why_waiting(settings.database),
        )


def _is_ahead(run: Row, settings: Settings) -> bool:
    return bool(run["as_of"] - settings.schedule.today() > ZONES_APART)


def _freshness(db: Connection, settings: Settings) -> list[Outcome]:
    """A derived series raises no alert of its own, but is no fresher than its inputs."""
    sources = freshness(db, settings.series, settings.schedule.today())
    stale = {source.name for source in sources if source.stale}
    stale |= {name for name, source in settings.series.items() if stale & set(source.inputs)}
    return [replace(source, stale=source.name in stale) for source in sources]


def _expected_since(settings: Settings) -> datetime:
    """The time after which a run should have started."""
    deadline = datetime.now(UTC) - _GRACE
    if "cron" in settings.schedule.model_fields_set:
        return settings.schedule.last_due(deadline)
    return deadline - timedelta(days=1)  # the owner's own cron line may say any hour


def has_run_since(settings: Settings, due: datetime) -> bool:
    """Whether a stored night began at or after that time, and was not one of a past date."""
    if not exists(settings.database):
        return False
    with reading(settings.database) as db:
        last = runs.last_run(db)
    return (
        last is not None
        and due <= last["started_at"].replace(tzinfo=UTC) <= datetime.now(UTC)
        and last["as_of"] >= due.astimezone(settings.schedule.timezone).date()
    )
