"""`regimewatch report`: write the HTML report again, from the database."""

from pathlib import Path
from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import progress, say
from regimewatch.tasks.errors import SettingsError


def report(
    config: Config = DEFAULT_CONFIG,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to write it, as an .html file."),
    ] = None,
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Open on this watch, in full. Can be repeated."),
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Write the last night's report as one HTML file."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise SettingsError(f"--output must name a file that ends in .html, not {output}.")
    with progress("Writing the report"):
        from regimewatch.tasks.config import load_settings
        from regimewatch.tasks.present.report.page import write_report

        settings = load_settings(config)
        target = output or settings.report_path
        write_report(settings.database, target, watch or ())
    say(f"Report: {target}")
    if show:
        typer.launch(str(target))
