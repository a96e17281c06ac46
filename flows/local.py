"""Run the nightly flow in this process, on Prefect's embedded server unless another is set."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from regimewatch.tasks.night import Summary, open_night

_EMBEDDED_SERVER = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
    # The first start builds Prefect's own database, and overruns its default of 20 seconds.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
}
_QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


def run_night(
    config: Path, as_of: date | None, on_step: Callable[[str], None], *, verbose: bool
) -> Summary:
    """Run one night, naming each step as it begins. What failed is in the summary."""
    for name, value in (_EMBEDDED_SERVER if verbose else _EMBEDDED_SERVER | _QUIET).items():
        os.environ.setdefault(name, value)
    # Opened before Prefect starts, so that wrong settings or a second run are refused at once.
    with open_night(config, as_of):
        from regimewatch.flows.nightly import NightFailed, nightly

        try:
            with _steps_to(on_step):
                return nightly(str(config.absolute()), as_of)
        except NightFailed as failure:
            return failure.summary


@contextmanager
def _steps_to(listener: Callable[[str], None]) -> Iterator[None]:
    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            listener(record.getMessage())

    log, relay = logging.getLogger("regimewatch"), Relay()
    log.setLevel(logging.INFO)
    log.addHandler(relay)
    try:
        yield
    finally:
        log.removeHandler(relay)
