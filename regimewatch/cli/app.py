"""The `regimewatch` command: its subcommands, and how errors reach the user."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from regimewatch.cli.alerts import ack, test_alert
from regimewatch.cli.ar1 import ar1
from regimewatch.cli.check import check
from regimewatch.cli.corrections import accept, forget
from regimewatch.cli.demo import demo
from regimewatch.cli.detect import detect
from regimewatch.cli.explain import explain
from regimewatch.cli.impact import impact
from regimewatch.cli.init import init
from regimewatch.cli.interrupts import interrupt
from regimewatch.cli.output import say, warn
from regimewatch.cli.replay import replay
from regimewatch.cli.report import report
from regimewatch.cli.run import run
from regimewatch.cli.serve import serve
from regimewatch.cli.sql import export, sql
from regimewatch.cli.status import status
from regimewatch.models.errors import FitError
from regimewatch.storage.errors import StorageError
from regimewatch.tasks.errors import InputError, SettingsError

# In the order that the help lists them.
COMMANDS: list[Callable[..., None]] = [
    demo,
    detect,
    explain,
    impact,
    init,
    check,
    run,
    serve,
    status,
    report,
    sql,
    export,
    replay,
    ar1,
    ack,
    test_alert,
    forget,
    accept,
]

# Plain help, because loading Rich's formatter would double the time that `--help` takes.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"regimewatch {version('regimewatch')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find when site traffic or a market changed, by how much, and how sure that is.

    Exit codes: 0 all well, 1 something failed, 2 bad usage or settings.
    """


def main() -> None:
    """Run the command line. Errors that a user can mend end in a message, not a traceback."""
    # Imports make many objects and no garbage. Collecting seldom, and not at all on the way out,
    # takes a fifth off a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # under cron, the locale may know only ASCII
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        app(prog_name="regimewatch")
    except (SettingsError, InputError, FitError, StorageError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(2 if isinstance(error, SettingsError) else 1)
