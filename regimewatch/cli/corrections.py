"""`regimewatch forget` and `regimewatch accept`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import say

File = Annotated[Path, typer.Argument(metavar="FILE", help="An export.", show_default=False)]


def forget(file: File, config: Config = DEFAULT_CONFIG) -> None:
    """Withdraw a wrong file's values and restore the earlier ones.

    The file may stay in its folder, or be gone already.
    """
    _correct("forget", file, config)


def accept(file: File, config: Config = DEFAULT_CONFIG) -> None:
    """Use a file that was held back, or forgotten, over the stored values."""
    _correct("accept", file, config)


def _correct(verdict: Literal["forget", "accept"], file: Path, config: Path) -> None:
    from regimewatch.storage.database import writing
    from regimewatch.tasks.config import load_settings
    from regimewatch.tasks.history import corrections

    settings = load_settings(config)
    apply = corrections.forget if verdict == "forget" else corrections.accept
    with writing(settings.database) as db:
        said = apply(db, settings.series, config.absolute().parent, file)
    for sentence in said:
        say(sentence)
    say("The next run refits the regimes.")
