"""`regimewatch impact`: what a change in one file cost."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regimewatch.cli.common import AsJson, day
from regimewatch.cli.input import Input
from regimewatch.cli.options import with_file
from regimewatch.cli.output import print_json, progress, records, say
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.reader.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


@with_file
def impact(
    source: Input,
    at: Annotated[date, typer.Option(parser=day, metavar="DATE", help="The first date after it.")],
    end: Annotated[
        date | None, typer.Option(parser=day, metavar="DATE", help="The last date to count.")
    ] = None,
    controls: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE", help="An untouched column, or a file of them. Repeatable."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate what a change cost: expected less observed, from a date on."""
    with progress("Estimating"):
        import pandas as pd

        from regimewatch.api import costing

        loaded = source.load()
        [y] = loaded.series
        others = [each for name in controls or () for each in _controls(source, name, y)]
        found = costing.impact(y, at, end, pd.concat(others, axis=1, sort=True) if others else None)
    if as_json:
        days = pd.DataFrame({"expected": found.expected, "observed": found.observed})
        figures = {name: getattr(found, name) for name in ("lost", "lost_low", "lost_high")}
        listed = records(days.rename_axis("date").reset_index())
        print_json({**figures, "summary": found.summary(), "notes": loaded.notes, "days": listed})
        return
    say(found.summary())
    for note in loaded.notes:
        say(f"Note: {note}")


def _controls(source: Input, name: str, y: "pd.Series") -> "list[pd.Series]":
    if Path(name).is_file():
        return replace(source, file=Path(name), reading=ReadOptions(columns="*")).load().series
    [control] = replace(source, reading=replace(source.reading, column=name)).load().series
    if control.name == y.name:
        raise SettingsError(f"{y.name} cannot be its own control. Name the series with --column.")
    return [control]
