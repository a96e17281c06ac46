"""The file, reading options and fit options that the commands on one file share."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from regimewatch.cli.common import day
from regimewatch.cli.splicing import spliced
from regimewatch.models.errors import FitError
from regimewatch.models.options import Basis, Errors, Method, ModelName, Options
from regimewatch.tasks.errors import InputError, SettingsError
from regimewatch.tasks.files.options import Combine, Decimal, Omitted, Period, ReadOptions

if TYPE_CHECKING:
    import pandas as pd


class Loaded(NamedTuple):
    """The series to fit, each against `x` if there is one, and how they were read."""

    series: "list[pd.Series]"
    x: "pd.Series | None"
    notes: tuple[str, ...]


def _option(metavar: str | None, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, **more)


def _chart_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SettingsError(f"--chart must end in .png, .svg or .pdf, not {path}.")
    if path and not path.parent.is_dir():
        raise SettingsError(f"--chart: there is no folder {path.parent}.")
    return path


Chart = Annotated[
    Path | None, _option("FILE", "Save the chart: .png, .svg or .pdf.", callback=_chart_file)
]


@dataclass(frozen=True)
class Input:
    """What the command line says to fit. Each field is one of its parameters."""

    file: Annotated[Path, typer.Argument(metavar="FILE", help="An export, or any plain table.")]
    column: Annotated[
        list[str] | None, _option("NAME", "The column to read. Repeat it to sum several.")
    ] = None
    against: Annotated[
        str | None, _option("NAME|FILE", "A second series: another column, or another file.")
    ] = None
    against_column: Annotated[str | None, _option("NAME", "The other file's column.")] = None

    model: Annotated[ModelName | None, _option(None, "By default it follows the data.")] = None
    basis: Annotated[Basis, _option(None, "What a correlation is taken of.")] = Options.basis
    kinds: Annotated[
        str | None, _option("KIND,KIND", "For each series, price (log returns) or rate.")
    ] = None
    errors: Annotated[Errors, _option(None, "Whether residuals may persist.")] = Options.errors
    blocks: Annotated[int | None, _option("N", "Fix the number of regimes.")] = None
    breaks: Annotated[
        list[str] | None, _option("DATE,...", "Fix where regimes start, by date or position.")
    ] = None
    min_length: Annotated[int | None, _option("N", "The fewest observations in a regime.")] = None
    method: Annotated[Method, _option(None, "nuts allows gradual changes.")] = Options.method
    sharpness: Annotated[float | None, _option("K", "For nuts: how sudden a change is.")] = None
    seed: Annotated[int, _option("N", "For nuts: the random seed.")] = Options.seed

    columns: Annotated[
        list[str] | None, _option("NAME", "Fit each of these columns, or all with '*'.")
    ] = None
    split_by: Annotated[str | None, _option("NAME", "Fit each value of this column.")] = None
    date_column: Annotated[str | None, _option("NAME", "The column of dates.")] = None
    table: Annotated[str | None, _option("NAME", "The sheet, zipped file or JSON key.")] = None
    day_first: Annotated[
        bool | None, _option(None, "How to read 03/04/2025.", "--day-first/--month-first")
    ] = None
    decimal: Annotated[Decimal | None, _option(None, "The decimal mark.")] = None
    year: Annotated[int | None, _option("YYYY", "The first date's year, if dates lack one.")] = None
    start_date: Annotated[
        date | None, _option("DATE", "The first row's date, if rows have none.", parser=day)
    ] = None
    period: Annotated[Period | None, _option(None, "What an undated row covers.")] = None
    combine: Annotated[Combine | None, _option(None, "For rows that share a date.")] = None
    omitted: Annotated[Omitted | None, _option(None, "What a day without a row means.")] = None
    encoding: Annotated[str | None, _option("NAME", "The text encoding, such as cp1252.")] = None

    @property
    def options(self) -> Options:
        """The options of the fit."""
        given = self._values_for(Options)
        if self.kinds is not None:
            given["kinds"] = tuple(kind.strip() or None for kind in self.kinds.split(","))
        if self.breaks is not None:
            starts = map(str.strip, ",".join(self.breaks).split(","))
            given["breaks"] = tuple(int(at) if at.isdecimal() else at for at in starts if at)
        try:
            return Options(**given)
        except FitError as error:
            raise SettingsError(str(error)) from None

    def load(self) -> Loaded:
        """Read the series, and hold back a last period that may be unfinished."""
        given = self._values_for(ReadOptions)
        if self.columns == ["*"]:
            given["columns"] = "*"
        reading = ReadOptions(**given)
        second = self._second_source(reading)
        series, notes = _read(self.file, reading)
        if second is None:
            return Loaded(series, None, notes)
        try:
            [x], more = _read(*second)
        except InputError as error:
            if second[0] == self.file:
                raise InputError(f"--against: there is no file {self.against}. {error}") from None
            raise
        if second[0] != self.file:
            # Both files may call their column "Close", and their notes would be confused.
            x = x.rename(_in_file(x.name, second[0]))
            series = [y.rename(_in_file(y.name, self.file)) for y in series]
            notes = tuple(f"{self.file.name}: {note}" for note in notes)
            more = tuple(f"{second[0].name}: {note}" for note in more)
        elif not (series := [y for y in series if y.name != x.name]):
            raise SettingsError(f"Both series are {x.name}. Name the other one with --column.")
        return Loaded(series, x, tuple(dict.fromkeys(notes + more)))

    def _second_source(self, reading: ReadOptions) -> tuple[Path, ReadOptions] | None:
        single = replace(reading, columns=None, split_by=None)
        if self.against is None:
            if self.against_column:
                raise SettingsError("--against-column needs --against FILE.")
            return None
        if self.against_column or Path(self.against).is_file():
            own = replace(single, column=self.against_column, date_column=None, table=None)
            return Path(self.against), own
        return self.file, replace(single, column=self.against)

    def _values_for(self, options: type) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(options)}


def with_input(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all of `Input`'s parameters in place of its first, which receives them."""
    return spliced(command, Input, without=set())


def with_file(command: Callable[..., None]) -> Callable[..., None]:
    """As `with_input`, for a command that reads one series and has its own model."""
    fit_options = {field.name for field in fields(Options)} - {"seed"}
    other_series = {"against", "against_column", "columns", "split_by"}
    return spliced(command, Input, fit_options | other_series)


def _read(path: Path, options: ReadOptions) -> "tuple[list[pd.Series], tuple[str, ...]]":
    from regimewatch.tasks.files.read import read_file
    from regimewatch.tasks.unfinished import hold_back

    reading = read_file(path, options)
    values, held = hold_back(reading, path)
    return [values[name] for name in values], reading.notes + held


def _in_file(column: object, path: Path) -> str:
    return path.stem if column == path.stem else f"{path.stem} {column}"
