"""Whether a scheduled night is still owed."""

from datetime import UTC, datetime

from regimewatch.storage.database import reading
from regimewatch.storage.runs import last_run
from regimewatch.tasks.settings import Settings


def has_run_since(settings: Settings, due: datetime) -> bool:
    """Whether a stored night began at or after that time, and was not one of a past date."""
    if not settings.database.exists():
        return False
    with reading(settings.database) as db:
        last = last_run(db)
    return (
        last is not None
        and last["started_at"].replace(tzinfo=UTC) >= due
        and last["as_of"] >= due.astimezone(settings.schedule.timezone).date()
    )
