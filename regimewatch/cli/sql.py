"""`regimewatch sql`: query the published database."""

from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import Format, print_rows


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help='Such as "from regimes".')],
    format: Annotated[Format, typer.Option(help="How to print the rows.")] = Format.table,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Run a read-only query on the database."""
    from regimewatch.storage.query import answer
    from regimewatch.tasks.settings_file import database_path

    with answer(database_path(config), query) as (columns, rows):
        print_rows(columns, rows, format)
