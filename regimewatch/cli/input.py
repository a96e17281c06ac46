"""The series that a command on one file is to fit."""

from collections.abc import Sequence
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
    x: "pd.Series | list[pd.Series] | None"
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Input:
    """What the command line says to fit."""

    file: Path
    reading: ReadOptions
    options: Options
    against: Sequence[str] = ()
    against_column: str | None = None

    def load(self) -> Loaded:
        """Read the series, and hold back a last period that may be unfinished."""
        if self.against_column and len(self.against) != 1:
            raise SettingsError("--against-column needs --against FILE, once.")
        sources = [self._other_source(name) for name in self.against]
        series, notes = _read(self.file, self.reading)
        # Several files may call their column "Close", and their notes would be confused.
        named = any(path != self.file for path, _ in sources)

        def told(path: Path, said: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(f"{path.name}: {note}" for note in said) if named else said

        others, notes = [], told(self.file, notes)
        for name, (path, options) in zip(self.against, sources, strict=True):
            try:
                [x], more = _read(path, options)
            except InputError as error:
                if path == self.file:
                    raise InputError(f"--against: there is no file {name}. {error}") from None
                raise
            if path == self.file and not (series := [y for y in series if y.name != x.name]):
                raise SettingsError(f"Both series are {x.name}. Name the other one with --column.")
            others.append(x.rename(_in_file(x.name, path)) if named else x)
            notes += told(path, more)
        if named:
            series = [y.rename(_in_file(y.name, self.file)) for y in series]
        x = others[0] if len(others) == 1 else others or None
        return Loaded(series, x, tuple(dict.fromkeys(notes)))

    def _other_source(self, name: str) -> tuple[Path, ReadOptions]:
        single = replace(self.reading, columns=None, split_by=None)
        if self.against_column or Path(name).is_file():
            own = replace(single, column=self.against_column, date_column=None, table=None)
            return Path(name), replace(own, where=None)
        return self.file, replace(single, column=name)


def _read(path: Path, options: ReadOptions) -> "tuple[list[pd.Series], tuple[str, ...]]":
    from regimewatch.tasks.reader.read import read_file
    from regimewatch.tasks.reader.unfinished import hold_back

    reading = read_file(path, options)
    values, held = hold_back(reading, path)
    return [values[name] for name in values], reading.notes + held


def _in_file(column: object, path: Path) -> str:
    return path.stem if column == path.stem else f"{path.stem} {column}"
