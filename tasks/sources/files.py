"""Exports that people drop into a folder, again and again."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import ClassVar, Self

from pydantic import model_validator

from regimewatch.models.options import Kind
from regimewatch.storage.exports import Export, File
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files.options import Combine, Decimal, Omitted, Period, ReadOptions
from regimewatch.tasks.files.reading import Reading
from regimewatch.tasks.folders import continues, find_files, identify
from regimewatch.tasks.periods import CALENDAR_UNITS, has_ended, known_rows
from regimewatch.tasks.sources.base import Arrival, Delivery, Request, Source
from regimewatch.tasks.unfinished import ends_whole, holds_counts


class FilesSource(Source):
    """Files that a pattern or a folder holds, with the options for reading them."""

    key: ClassVar = "files"
    remote: ClassVar = False
    least_patience: ClassVar = 45  # people export by hand, often once a month

    files: str | tuple[str, ...]
    column: str | tuple[str, ...] | None = None
    columns: str | tuple[str, ...] | None = None
    split_by: str | None = None
    date_column: str | None = None
    table: str | None = None
    day_first: bool | None = None
    decimal: Decimal | None = None
    year: int | None = None
    start_date: date | None = None
    period: Period | None = None
    combine: Combine | None = None
    omitted: Omitted | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self.options()
        return self

    def options(self) -> ReadOptions:
        """The options as the settings give them."""
        return ReadOptions(**{f.name: getattr(self, f.name) for f in fields(ReadOptions)})

    @property
    def fans_out(self) -> bool:
        return bool(self.split_by or self.columns)

    def paths(self, folder: Path) -> list[Path]:
        """The files that are there now."""
        patterns = [self.files] if isinstance(self.files, str) else self.files
        return sorted({path for pattern in patterns for path in find_files(folder, pattern)})

    def fetch(self, request: Request) -> Delivery:
        paths = self.paths(request.folder)
        if not paths and not request.stored:
            return Delivery(request, notes=("There are no files yet.",))
        return self.read(request, paths)

    def read(self, request: Request, paths: Sequence[Path]) -> Delivery:
        """Read those of the files that have something new. Each one fails alone."""
        found = request.stored if self._still_means(request.stored) else None
        done = self._read_in_full(request, found).union(request.forgotten)
        arrivals, problems, notes = [], [], {}
        for path in paths:
            try:
                file = identify(path, request.folder)
                if file.digest in done:
                    continue
                reading = self._reading(path, file, found)
                found = found or self._first_use(request.name, reading)
                if arrival := self._arrival(request, found, path, file, reading):
                    arrivals.append(arrival)
                    done.add(file.digest)
                    notes.update(dict.fromkeys(() if arrival.is_trusted else reading.notes))
            except InputError as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(f"{path.name} cannot be read: {error.strerror}.")
        return Delivery(request, found, None, arrivals, tuple(problems), tuple(notes))

    def _definition(self, column: Sequence[str]) -> str:
        what = "each column" if self.columns else " + ".join(sorted(map(str.casefold, column)))
        return f"files: {what}" + (f", by {self.split_by.casefold()}" if self.split_by else "")

    def _still_means(self, stored: StoredSource | None) -> bool:
        """Whether the settings ask for what is stored. With no `column`, the first one is kept."""
        if stored is None or not (self.columns or stored.file_columns):
            return False
        column = [self.column] if isinstance(self.column, str) else self.column
        return stored.definition == self._definition(column or stored.file_columns)

    def _signature(self) -> str:
        """The options that can change the values without changing what they measure."""
        left_out = {"files", "column", "split_by", *Source.model_fields}
        return self.model_dump_json(exclude=left_out, exclude_none=True)

    def _read_in_full(self, request: Request, found: StoredSource | None) -> set[str]:
        """The digests of the files that would give nothing new."""
        read_as = (found and found.definition, self._signature())
        exports = request.exports.values()
        return {
            e.file.digest for e in exports if (e.definition, e.options) == read_as and not e.is_cut
        }

    def _reading(self, path: Path, file: File, found: StoredSource | None) -> Reading:
        from regimewatch.tasks.files.read import read_file

        options = self.options()
        if found and found.file_columns:
            options = replace(options, column=found.file_columns)
        reading = read_file(path, options)
        if path.stat().st_size != file.size:
            raise InputError(f"{path.name} is still being written. The next run will read it.")
        if reading.period is None:
            raise InputError(f"{path.name} has no dates. Set start_date to its first row's date.")
        if found and reading.period != found.period and len(reading.values) > 1:
            raise InputError(
                f"{path.name} has a value for each {reading.period}, but this series has one for "
                f"each {found.period}. Export it by {found.period}, or give it a series of its own."
            )
        return reading

    def _first_use(self, name: str, reading: Reading) -> StoredSource:
        named = [self.column] if isinstance(self.column, str) else self.column
        kind: Kind = "rate" if (reading.values <= 0).any(axis=None) else "price"
        definition = self._definition(named or reading.column)
        return StoredSource(name, definition, kind, reading.period or "day", reading.column)

    def _arrival(
        self, request: Request, found: StoredSource, path: Path, file: File, reading: Reading
    ) -> Arrival | None:
        """The file's values that were published by the night in hand, if there are any."""
        values = reading.filled()
        names = [f"{request.name}/{page}" for page in values] if self.fans_out else [request.name]
        values = values.set_axis(names, axis="columns")
        if unit := CALENDAR_UNITS.get(found.period):  # tools date these by either end
            values = values.set_axis(values.index.to_period(unit).start_time)
        known = known_rows(values.index, request.as_of, found.period)
        if not known:
            return None
        counts, is_cut, last = holds_counts(values), known < len(values), values.index[known - 1]
        export = Export(
            file=file,
            definition=found.definition,
            options=self._signature(),
            first_date=values.index[0].date(),
            last_date=last.date(),
            ends_whole=has_ended(last, found.period) if is_cut else ends_whole(reading, path),
            is_cut=is_cut,
            holds_counts=counts,
            reach=values.index[-1].date(),
            # Of two exports that end on the same day, the later one has counted more of it.
            tiebreak=float(values.iloc[-1].sum()) if counts else 0.0,
        )
        # A file that was read while half written is no evidence against its whole self.
        earlier = [e.file for e in request.exports.values() if e.file.path == file.path]
        return Arrival(export, values.iloc[:known], bool(earlier) and continues(path, earlier[-1]))
