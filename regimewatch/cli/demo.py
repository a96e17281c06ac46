"""`regimewatch demo`: two real nights on simulated data."""

import shlex
import shutil
import sysconfig
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from regimewatch.cli.common import TEMPLATES, Verbose, config_flag
from regimewatch.cli.output import say
from regimewatch.cli.run import print_summary, run_nights

_HEADINGS = ("A first night learns the history, and stays quiet.", "A later night finds the news.")
_QUERY = "select watch, date, before, after, status from changepoints"


def demo(
    folder: Annotated[
        Path,
        typer.Argument(metavar="[DIR]", help="Where to work. No file there is overwritten."),
    ] = Path("regimewatch-demo"),
    verbose: Verbose = False,
) -> None:
    """Run two nights offline on simulated data. The second one alerts."""
    from regimewatch.tasks.demo import SETTINGS, free_folder, write_data

    folder = free_folder(folder)
    simulated = write_data(folder, date.today())
    config = folder / SETTINGS
    config.write_bytes((TEMPLATES / "demo.toml").read_bytes())
    say(f"Wrote simulated data to {folder}. In it:")
    for truth in simulated.truth:
        say(f"- {truth}")

    summaries = run_nights(config, [simulated.first_night, None], verbose=verbose)
    for heading, summary in zip(_HEADINGS, summaries, strict=True):
        say(f"\n{heading}")
        summary.notes.clear()  # how the files were read
        summary.regimes = [row for row in summary.regimes if "/" not in row["watch"]]  # no parts
        print_summary(summary)
        if summary.problems:
            raise typer.Exit(1)
    say(f'\nTry a query:\n  {_program()} sql{config_flag(config)} "{_QUERY}"')


def _program() -> str:
    """The command as this shell can find it: after `make demo` it is not on the PATH."""
    if shutil.which("regimewatch"):
        return "regimewatch"
    return shlex.quote(str(Path(sysconfig.get_path("scripts"), "regimewatch")))
