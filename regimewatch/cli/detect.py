"""`regimewatch detect`: the regimes of one file, with no set-up."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regimewatch.cli.common import AsJson, day
from regimewatch.cli.input import Input
from regimewatch.cli.options import Chart, with_input
from regimewatch.cli.output import print_json, progress, warn
from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.models.regimes import model_for
from regimewatch.tasks.errors import SettingsError

if TYPE_CHECKING:
    import pandas as pd

    from regimewatch.models.fit import Fit


@with_input
def detect(
    source: Input,
    as_json: AsJson = False,
    chart: Chart = None,
    start: Annotated[
        date | None, typer.Option(parser=day, metavar="DATE", help="Ignore earlier data.")
    ] = None,
    end: Annotated[
        date | None, typer.Option(parser=day, metavar="DATE", help="Ignore later data.")
    ] = None,
) -> None:
    """Find the regimes in one file. Needs no settings, and stores nothing."""
    options = source.options
    in_turn = len(source.against) > 1 and not (options.model and model_for(options).several)
    many = in_turn or bool(source.reading.split_by or source.reading.columns)
    if chart and many:
        raise SettingsError(
            "--chart draws one series. Leave out --split-by, --columns or a second --against."
        )

    with progress("Reading") as step:
        from regimewatch.cli.answers import print_in_words, record

        loaded = source.load()
        step("Fitting")
        series = [_between(y, start, end) for y in loaded.series]
        if in_turn:
            pairs = {f"{y.name} and {x.name}": (y, x) for y in series for x in loaded.x or ()}
        else:
            pairs = {y.name: (y, loaded.x) for y in series}
        results = _fit(pairs, options)
    fits = {name: fit for name, fit in results.items() if not isinstance(fit, FitError)}

    if fits and as_json:
        records = [record(fit, loaded.notes) for fit in fits.values()]
        print_json(records if many else records[0])
    elif fits:
        print_in_words(list(fits.values()), loaded.notes)
    for name, error in results.items():
        if name not in fits:
            warn(f"Error: {name}: {error}" if many else f"Error: {error}")
    if len(fits) < len(results):
        raise typer.Exit(1)
    if chart:
        from regimewatch.tasks.present.chart import save

        [fit] = fits.values()
        save(fit, chart)


def _between(y: "pd.Series", start: date | None, end: date | None) -> "pd.Series":
    if not (start or end):
        return y
    if y.index.dtype.kind != "M":
        raise SettingsError("--start and --end need dates. Date the rows with --start-date.")
    dates = y.index.date
    wanted = (dates >= (start or date.min)) & (dates <= (end or date.max))
    if not wanted.any():
        raise SettingsError(f"--start and --end leave nothing of {dates[0]} to {dates[-1]}.")
    # Masked, not cut, so that each change's position still counts from the file's first date.
    return y.where(wanted)


def _fit(pairs: dict[str, tuple[Any, Any]], options: Options) -> "dict[str, Fit | FitError]":
    """Fit the series in one batch. One that cannot be fitted fails alone."""
    from regimewatch.models.fitting import fit_many
    from regimewatch.tasks.prepare.jobs import prepare

    jobs, refused = {}, {}
    for name, (y, x) in pairs.items():
        try:
            jobs[name] = prepare(y, x, options)
        except FitError as error:
            refused[name] = error
    return {**dict(zip(jobs, fit_many([*jobs.values()], once=True), strict=True)), **refused}
