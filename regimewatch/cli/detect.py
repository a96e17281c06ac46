"""`regimewatch detect`: the regimes of one file, with no set-up."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regimewatch.cli.common import AsJson, day
from regimewatch.cli.options import Input, with_input
from regimewatch.cli.output import print_json, print_table, progress, say, warn
from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.tasks.errors import SettingsError

if TYPE_CHECKING:
    import pandas as pd

    from regimewatch.models.fit import Fit

_CHART_FORMATS = (".png", ".svg", ".pdf")


@with_input
def detect(
    source: Input,
    as_json: AsJson = False,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the chart: .png, .svg or .pdf.")
    ] = None,
    start: Annotated[
        date | None, typer.Option(parser=day, metavar="DATE", help="Ignore earlier data.")
    ] = None,
    end: Annotated[
        date | None, typer.Option(parser=day, metavar="DATE", help="Ignore later data.")
    ] = None,
) -> None:
    """Find the regimes in one file. Needs no settings, and stores nothing."""
    options, many = source.options, bool(source.split_by or source.columns)
    if chart and many:
        raise SettingsError("--chart draws one series. Leave out --split-by and --columns.")
    if chart and chart.suffix.lower() not in _CHART_FORMATS:
        raise SettingsError(f"--chart must end in one of {', '.join(_CHART_FORMATS)}: {chart}")

    with progress("Reading") as step:
        loaded = source.load()
        step("Fitting")
        results = _fit([_between(y, start, end) for y in loaded.series], loaded.x, options)
    fits = {name: fit for name, fit in results.items() if not isinstance(fit, FitError)}

    if as_json and (fits or many):
        records = [_record(fit, loaded.notes) for fit in fits.values()]
        print_json(records if many else records[0])
    else:
        _print_in_words(list(fits.values()), loaded.notes)
    for name, error in results.items():
        if name not in fits:
            warn(f"Error: {name}: {error}")
    if len(fits) < len(results):
        raise typer.Exit(1)
    if chart:
        from regimewatch.tasks.chart import save

        save(*fits.values(), target=chart)


def _between(y: "pd.Series", start: date | None, end: date | None) -> "pd.Series":
    if not (start or end):
        return y
    if y.index.dtype.kind != "M":
        raise SettingsError("--start and --end need dates. Date the rows with --start-date.")
    # Masked, not cut, so that each change's position still counts from the file's first date.
    dates = y.index.date
    return y.where((dates >= (start or date.min)) & (dates <= (end or date.max)))


def _fit(
    series: "list[pd.Series]", x: "pd.Series | None", options: Options
) -> "dict[str, Fit | FitError]":
    """Fit the series in one batch. One that cannot be fitted fails alone."""
    from regimewatch.models.fitting import fit_many
    from regimewatch.tasks.standardize import prepare

    jobs, refused = {}, {}
    for y in series:
        try:
            jobs[y.name] = prepare(y, x, options)
        except FitError as error:
            refused[y.name] = error
    return {**dict(zip(jobs, fit_many(list(jobs.values())), strict=True)), **refused}


def _print_in_words(fits: "list[Fit]", notes: tuple[str, ...]) -> None:
    from regimewatch.tasks.summary import regime_table, remarks, summarize
    from regimewatch.tasks.timeline import Timeline

    for fit in fits:
        say(f"{summarize(fit)}\n")
        print_table(*regime_table(Timeline.of(fit)))
        say()
    for note in dict.fromkeys([*notes, *(note for fit in fits for note in remarks(fit))]):
        say(f"Note: {note}")


def _record(fit: "Fit", notes: tuple[str, ...]) -> dict[str, Any]:
    from regimewatch.tasks.summary import remarks, summarize

    sizes = {
        "certainty": [change.certainty for change in fit.boundaries],
        "before": [change.before for change in fit.boundaries],
        "after": [change.after for change in fit.boundaries],
    }
    return {
        "series": fit.job.names[0],
        "against": fit.job.names[1],
        "model": fit.model,
        "summary": summarize(fit),
        "changepoints": _rows(fit.changepoints.assign(**sizes)),
        "regimes": _rows(fit.regimes),
        "block_probability": fit.block_probability.to_dict(),
        "fit": fit.fit,
        "converged": fit.converged,
        "notes": [*notes, *remarks(fit)],
    }


def _rows(table: "pd.DataFrame") -> Any:
    dates = {name: table[name].dt.date for name in table.select_dtypes("datetime")}
    return table.assign(**dates).to_dict("records")
