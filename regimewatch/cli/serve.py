"""`regimewatch serve`: every night, on the schedule in the settings."""

import os
import signal
from contextlib import suppress
from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config, Verbose
from regimewatch.cli.interrupts import interrupt
from regimewatch.cli.output import say

Port = Annotated[
    int,
    typer.Option(
        min=0, max=65535, show_default=False, help="The server's port. Without it, any free one."
    ),
]


def serve(config: Config = DEFAULT_CONFIG, port: Port = 0, verbose: Verbose = False) -> None:
    """Run every night on the schedule in the settings, until Ctrl-C.

    Starts a Prefect server on loopback, with a password, unless PREFECT_API_URL names one. A night
    that was missed runs at once.
    """
    from regimewatch.tasks.config import load_settings

    settings = load_settings(config)
    for level in ("PREFECT_LOGGING_LEVEL", "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"):
        os.environ.setdefault(level, "INFO" if verbose else "ERROR")  # read as Prefect is imported
    with suppress(KeyboardInterrupt):
        # A shell's background job starts deaf to SIGINT.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, interrupt)
        from regimewatch.flows import serving

        # The handler that asyncio knows, and replaces.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        serving.serve(config.absolute(), settings, port, say)
    say("Stopped.")
