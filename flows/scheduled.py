"""What a night needs when a deployment runs it, under `regimewatch serve` or on a worker."""

import signal
from contextlib import suppress
from pathlib import Path

from prefect import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.exceptions import ObjectNotFound, PrefectHTTPStatusError
from prefect.runtime import deployment, flow_run

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.status import has_run_since

SCHEDULED = "auto-scheduled"  # Prefect's tag for a run that a schedule made

_SLOT_SECONDS = 6 * 3600


def begin(config: str) -> bool:
    """Make ready for the night, and say whether it is still owed."""
    if not Path(config).is_absolute():
        raise SettingsError(
            f"config is {config!r}, but must be the absolute path of the settings, because workers "
            "run in temporary folders. Set REGIMEWATCH_CONFIG and deploy again."
        )
    _let_slot_decay()
    settings = load_settings(Path(config))
    # After downtime every missed night is waiting. The first one does the work of all.
    if SCHEDULED in flow_run.tags and has_run_since(settings, flow_run.scheduled_start_time):
        return False
    if settings.fitting.placement == "process":
        _stop_without_delay()
    return True


def _let_slot_decay() -> None:
    """Have the server free the deployment's one slot in the end, whatever becomes of this run.

    A dead worker's lease on it expires, but a server that restarts forgets the lease and keeps the
    slot taken. If a night really lasts that long, the database's lock still keeps out a second.
    """
    decay = GlobalConcurrencyLimitUpdate(slot_decay_per_second=1 / _SLOT_SECONDS)
    with get_client(sync_client=True) as client, suppress(ObjectNotFound, PrefectHTTPStatusError):
        client.update_global_concurrency_limit(f"deployment:{deployment.id}", decay)


def _stop_without_delay() -> None:
    """Python's handlers would wait for JAX to finish compiling, and a night is safe to kill."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
