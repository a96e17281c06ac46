"""`regimewatch export`: the database as Parquet files."""

from pathlib import Path
from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import say


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    config: Config = DEFAULT_CONFIG,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files of the same names.")
    ] = False,
) -> None:
    """Write every table as a Parquet file."""
    from regimewatch.storage.parquet import export_tables
    from regimewatch.tasks.settings_file import database_path

    for file in export_tables(database_path(config), folder, overwrite=overwrite):
        say(str(file))
