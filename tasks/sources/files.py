"""Exports that people drop into a folder, again and again."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import date
from os.path import getmtime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Self

from pydantic import model_validator

from regimewatch.models.options import Kind
from regimewatch.storage.exports import File
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError, MissingColumnError, faults_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.dimensions import definition_of
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.reading import Reading
from regimewatch.tasks.reader.unfinished import saved_on
from regimewatch.tasks.sources import downloads
from regimewatch.tasks.sources.base import Fetched, Request, Source
from regimewatch.tasks.sources.exports import ready_to_merge
from regimewatch.tasks.sources.folders import find_files, identify, would_find


class FilesSource(Source, ReadOptions):  # type: ignore[misc]  # mypy cannot see that it is frozen
    """Files that a pattern or a folder holds, with the options for reading them."""

    key: ClassVar = "files"
    knows_kind: ClassVar = False
    least_patience: ClassVar = 45  # people export by hand, often once a month

    files: str | tuple[str, ...]

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self.options()
        return self

    def options(self) -> ReadOptions:
        """The options as the settings give them."""
        return ReadOptions(**{f.name: getattr(self, f.name) for f in fields(ReadOptions)})

    @property
    def remote(self) -> bool:  # type: ignore[override]
        return any(map(downloads.is_url, self._patterns()))

    @property
    def fans_out(self) -> bool:
        return bool(self.split_by or self.columns)

    def paths(self, folder: Path) -> list[Path]:
        """The files that are there now. For a URL, those that were last downloaded."""
        return self._paths(folder, folder)

    def _patterns(self) -> Sequence[str]:
        return [self.files] if isinstance(self.files, str) else self.files

    def _paths(self, folder: Path, downloaded_to: Path) -> list[Path]:
        found = (
            downloads.copies(pattern, downloaded_to)
            if downloads.is_url(pattern)
            else find_files(folder, pattern)
            for pattern in self._patterns()
        )
        return sorted({path for paths in found for path in paths})

    def fetch(self, request: Request) -> Fetched:
        if not request.is_trial:
            return self._fetch(request, request.folder)
        with TemporaryDirectory() as scratch:
            return self._fetch(request, Path(scratch))

    def _fetch(self, request: Request, download_to: Path) -> Fetched:
        for url in filter(downloads.is_url, self._patterns()):
            downloads.download(url, download_to)
        paths = self._paths(request.folder, download_to)
        if not paths and not request.stored:
            return Fetched(request, notes=("There are no files yet.",))
        return self.read(request, paths)

    def read(self, request: Request, paths: Sequence[Path]) -> Fetched:
        """Read those of the files that have something new. Each one fails alone."""
        found = request.stored if self._still_means(request.stored) else None
        done = self._read_in_full(request, found).union(request.forgotten)
        options, new, problems, notes = self._signature(), [], [], {}
        ends = [e.last_date for e in request.exports.values() if e.options == options]
        for path in sorted(paths, key=getmtime) if self.year else paths:
            try:
                with faults_of(path.name):
                    limits.check_bytes(path.stat().st_size)  # before the digest reads all of it
                    file = identify(path, request.folder)
                if file.digest in done:
                    continue
                reading = self._reading(path, file, found, max(ends, default=None))
                found = found or self._first_use(request.name, reading)
                if new_file := ready_to_merge(request, found, path, file, reading, options):
                    new.append(new_file)
                    done.add(file.digest)
                    ends.append(new_file.export.last_date)
                    notes.update(dict.fromkeys(() if new_file.is_trusted else reading.notes))
            except InputError as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(f"{path.name} cannot be read: {error.strerror}.")
        return Fetched(request, found, None, new, tuple(problems), tuple(notes))

    def gave(self, stored: StoredSource, request: Request) -> bool:
        """Its files may be long gone, so this goes by where the last one was."""
        last = [export.file.path for export in request.exports.values()][-1:]
        return self._still_means(stored) and any(
            would_find(request.folder, pattern, path)
            for pattern in self._patterns()
            for path in last
        )

    def _definition(self, chosen: Sequence[str]) -> str:
        """What the series measures, given the columns that are read where none is set."""
        column = [self.column] if isinstance(self.column, str) else self.column or chosen
        what = "each column" if self.columns else " + ".join(sorted(map(str.casefold, column)))
        return f"files: {what}" + definition_of(self.split_by, self.where)

    def _still_means(self, stored: StoredSource | None) -> bool:
        """Whether the settings ask for what is stored. With no `column`, the first one is kept."""
        if stored is None or not (self.columns or stored.file_columns):
            return False
        return stored.definition == self._definition(stored.file_columns)

    def _signature(self) -> str:
        """The options that can change the values without changing what they measure."""
        left_out = {"files", "column", "split_by", "where", *Source.model_fields}
        return self.model_dump_json(exclude=left_out, exclude_none=True)

    def _read_in_full(self, request: Request, found: StoredSource | None) -> set[str]:
        """The digests of the files that would give nothing new."""
        read_as = (found and found.definition, self._signature())
        exports = request.exports.values()
        return {
            e.file.digest for e in exports if (e.definition, e.options) == read_as and not e.is_cut
        }

    def _reading(
        self, path: Path, file: File, found: StoredSource | None, end: date | None
    ) -> Reading:
        from regimewatch.tasks.reader.read import read_file

        options = self.options()
        if kept := found.file_columns if found else ():
            options = replace(options, column=kept)
        try:
            reading = read_file(path, options)
        except MissingColumnError as error:
            if not kept:
                raise
            raise InputError(
                f"{error} But this series holds {' + '.join(map(repr, kept))}, and another column "
                "starts a new history. To keep it, export the same columns as before."
            ) from None
        if path.stat().st_size != file.size:
            raise InputError(f"{path.name} is still being written. The next run will read it.")
        if reading.period is None:
            raise InputError(f"{path.name} has no dates. Set start_date to its first row's date.")
        if self.year and end and (later := _years_behind(reading, end, saved_on(path))):
            return read_file(path, replace(options, year=self.year + later))
        return reading

    def _first_use(self, name: str, reading: Reading) -> StoredSource:
        kind: Kind = "rate" if (reading.values <= 0).any(axis=None) else "price"
        definition = self._definition(reading.column)
        return StoredSource(name, definition, kind, reading.period or "day", reading.column)


def _years_behind(reading: Reading, end: date, saved: date) -> int:
    """`year` dates the first export. Later ones follow the series' `end` past each New Year."""
    last: date = reading.values.index[-1].date()
    return max(0, min(round((end - last).days / 365), (saved - last).days // 365))
