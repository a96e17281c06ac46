"""`regimewatch sql` and `regimewatch export`: what the published database holds."""

from pathlib import Path
from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import Format, print_rows, say


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help='Such as "from regimes".')],
    format: Annotated[Format, typer.Option(help="How to print the rows.")] = Format.table,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Run a read-only query on the database."""
    from regimewatch.storage.query import answer
    from regimewatch.tasks.settings.file import database_path

    with answer(database_path(config), query) as (columns, rows):
        print_rows(columns, rows, format)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    config: Config = DEFAULT_CONFIG,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files of the same names.")
    ] = False,
) -> None:
    """Write every table as a Parquet file."""
    from regimewatch.storage.parquet import export_tables
    from regimewatch.tasks.settings.file import database_path

    for file in export_tables(database_path(config), folder, overwrite=overwrite):
        say(str(file))
