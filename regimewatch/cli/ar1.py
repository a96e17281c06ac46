"""`regimewatch ar1`: the persistence of one series, under both assumptions on its first value."""

from typing import Annotated, get_args

import typer

from regimewatch.cli.common import AsJson
from regimewatch.cli.input import Input
from regimewatch.cli.options import Chart, with_file
from regimewatch.cli.output import print_json, print_table, progress, say
from regimewatch.models.options import Initial


@with_file
def ar1(
    source: Input,
    intercept: Annotated[
        bool, typer.Option("--intercept", help="The series reverts to its own mean, not to 0.")
    ] = False,
    as_json: AsJson = False,
    chart: Chart = None,
) -> None:
    """Estimate a series' persistence, and show how much its first value matters."""
    with progress("Sampling"):
        from regimewatch.api.persistence import ar1_posterior

        loaded = source.load()
        posterior = ar1_posterior(*loaded.series, intercept=intercept, seed=source.options.seed)
    tables = {initial: posterior.under(initial) for initial in get_args(Initial)}
    notes = [*loaded.notes, *posterior.notes]

    if as_json:
        figures = {initial: table.to_dict("index") for initial, table in tables.items()}
        print_json({**figures, "notes": notes})
    else:
        for initial, table in tables.items():
            print_table([initial, *table], table.round({"ess": 0}).round(3).itertuples())
            say()
        for note in notes:
            say(f"Note: {note}")
    if chart:
        posterior.plot().savefig(chart)
