"""The nightly flow as a deployment runs it, under `regimewatch serve` or on a worker."""

import signal
from contextlib import suppress
from pathlib import Path

from prefect import flow, get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.exceptions import ObjectNotFound, PrefectHTTPStatusError
from prefect.runtime import deployment, flow_run

from regimewatch.flows.artifact import news
from regimewatch.flows.nightly import NightFailed, nightly
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.lateness import has_run_since
from regimewatch.tasks.night import Summary
from regimewatch.tasks.settings import load_settings

SCHEDULED = "auto-scheduled"  # Prefect's tag for a run that a schedule made

_SLOT_SECONDS = 6 * 3600


@flow(name="regimewatch", persist_result=False)
def night(config: str) -> None:
    """Fetch, fit, store and alert. `config` is the absolute path of regimewatch.toml."""
    if not Path(config).is_absolute():
        raise SettingsError(
            f"config is {config!r}, but must be the absolute path of the settings, because workers "
            "run in temporary folders. Set REGIMEWATCH_CONFIG and deploy again."
        )
    _let_slot_decay()
    settings = load_settings(Path(config))
    # After downtime every missed night is waiting. The first one does the work of all.
    if SCHEDULED in flow_run.tags and has_run_since(settings, flow_run.scheduled_start_time):
        return
    if settings.fitting.placement == "process":
        _stop_without_delay()
    try:
        _print(nightly.fn(config))
    except NightFailed as failure:
        _print(failure.summary)
        raise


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


def _print(summary: Summary) -> None:
    print(f"Night of {summary.as_of}", *news(summary), sep="\n", flush=True)
