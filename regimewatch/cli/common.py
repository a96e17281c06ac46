"""Options that several commands take."""

import shlex
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("regimewatch.toml")
TEMPLATES = Path(__file__).with_name("templates")

Config = Annotated[
    Path,
    typer.Option(
        "--config", "-c", metavar="FILE", envvar="REGIMEWATCH_CONFIG", help="The settings file."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show Prefect's own log.")]


def day(text: str) -> date:
    """Parse an option that holds a date."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None


def config_flag(config: Path) -> str:
    """What a suggested command needs in order to find these settings."""
    return "" if config == DEFAULT_CONFIG else f" --config {shlex.quote(str(config))}"
