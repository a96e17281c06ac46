"""The series that a command on one file is to fit."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from regimewatch.models.options import Options
from regimewatch.tasks.errors import InputError, SettingsError
from regimewatch.tasks.reader.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


class Loaded(NamedTuple):
    """The series to fit, each against `x` if there is one, and how they were read."""

    series: "list[pd.Series]"
    x: "pd.Series | None"
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Input:
    """What the command line says to fit."""

    file: Path
    reading: ReadOptions
    options: Options
    against: str | None = None
    against_column: str | None = None

    def load(self) -> Loaded:
        """Read the series, and hold back a last period that may be unfinished."""
        second = self._second_source()
        series, notes = _read(self.file, self.reading)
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

    def _second_source(self) -> tuple[Path, ReadOptions] | None:
        single = replace(self.reading, columns=None, split_by=None)
        if self.against is None:
            if self.against_column:
                raise SettingsError("--against-column needs --against FILE.")
            return None
        if self.against_column or Path(self.against).is_file():
            own = replace(single, column=self.against_column, date_column=None, table=None)
            own = replace(own, where=None)
            return Path(self.against), own
        return self.file, replace(single, column=self.against)


def _read(path: Path, options: ReadOptions) -> "tuple[list[pd.Series], tuple[str, ...]]":
    from regimewatch.tasks.reader.read import read_file
    from regimewatch.tasks.reader.unfinished import hold_back

    reading = read_file(path, options)
    values, held = hold_back(reading, path)
    return [values[name] for name in values], reading.notes + held


def _in_file(column: object, path: Path) -> str:
    return path.stem if column == path.stem else f"{path.stem} {column}"
