"""Options that several commands take."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("regimewatch.toml")

Config = Annotated[
    Path,
    typer.Option(
        "--config", "-c", metavar="FILE", envvar="REGIMEWATCH_CONFIG", help="The settings file."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def day(text: str) -> date:
    """Parse an option that holds a date."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
