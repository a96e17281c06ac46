"""Run the nightly flow in this process."""

import logging
import os
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import cast

from regimewatch.tasks.night import Summary, open_night


def run_nights(
    config: Path, dates: Sequence[date | None], on_step: Callable[[str], None], *, verbose: bool
) -> list[Summary]:
    """Run a night as of each date, naming each step as it begins. Summaries hold what failed."""
    if not verbose:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # Opened before Prefect loads, so that wrong settings or a second run are refused at once.
    with open_night(config, dates[0]):
        from regimewatch.flows.server import prefect_api
        from regimewatch.flows.steps import logging_to

        class Relay(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                on_step(record.getMessage())

        with prefect_api(), logging_to(Relay()):
            return [_run(config, as_of) for as_of in dates]


def _run(config: Path, as_of: date | None) -> Summary:
    from regimewatch.flows.nightly import NightFailed, nightly

    try:
        return cast(Summary, nightly(str(config.absolute()), as_of))
    except NightFailed as failure:
        return failure.summary
