"""What the owner can say about a file: that it is wrong, or that it is right after all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from regimewatch.storage import exports, merging, observations
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import StoredExport
from regimewatch.storage.runs import last_run
from regimewatch.tasks.errors import InputError, SettingsError
from regimewatch.tasks.folders import identify, label
from regimewatch.tasks.observing.fetching import plan
from regimewatch.tasks.observing.storing import store_deliveries
from regimewatch.tasks.sources.base import Source
from regimewatch.tasks.sources.files import FilesSource


def forget(db: Connection, sources: Mapping[str, Source], folder: Path, path: Path) -> list[str]:
    """Withdraw a file's values and restore the earlier ones. Gives a sentence for each series."""
    known = exports.stored_exports(db)
    path = _locate(path, folder, [export for own in known.values() for export in own])
    file = identify(path, folder) if path.is_file() else None
    said = []
    for name, own in known.items():
        digest = file.digest if file else _last_merged(own, label(path, folder))
        if versions := [export.export_id for export in own if export.file.digest == digest]:
            exports.set_status(db, versions, "forgotten")
            changed = merging.rebuild(db, [name], None)[name]
            if not exports.standings(db, name):
                observations.clear(db, [name], None)  # the next file chooses the column afresh
            said.append(f"{name}: forgot {path.name}; {changed:,} values restored or withdrawn.")
    if file and not said:
        for name in _readers(sources, folder, path):
            exports.ignore(db, name, file)
            said.append(f"{name}: nothing was stored from {path.name} as it is now, nor will be.")
    if not said:
        raise SettingsError(
            f"No values are stored from {path}. The table `exports` lists the files."
        )
    return said


def accept(db: Connection, sources: Mapping[str, Source], folder: Path, path: Path) -> list[str]:
    """Merge a held or forgotten file over what is stored. Gives a sentence for each series."""
    path = _locate(path, folder, [])
    readers = _readers(sources, folder, path)
    if not readers:
        raise SettingsError(f"{path} is not among the files of any series in the settings.")
    digest = identify(path, folder).digest
    run = last_run(db)
    said = []
    for request in plan(db, readers, folder, run["as_of"] if run else date.today()):
        name = request.name
        others = [export for export in request.exports if export.file.digest != digest]
        delivery = readers[name].read(replace(request, exports=others), [path])
        if not delivery.exports:
            raise InputError(
                " ".join(delivery.problems) or f"{path.name} starts after the last run."
            )
        [export] = delivery.exports
        reach, tiebreak = max([(export.reach, export.tiebreak), *exports.standings(db, name)])
        export = replace(export, is_trusted=True, reach=reach, tiebreak=tiebreak)
        exports.set_status(db, [e.export_id for e in request.exports if e not in others], "reread")
        changed = store_deliveries(db, [replace(delivery, exports=[export])], None).changed[name]
        said.append(f"{name}: accepted {path.name}; {changed:,} values added or revised.")
    return said


def _locate(path: Path, folder: Path, known: Sequence[StoredExport]) -> Path:
    """Take a path from here, or from the settings' folder as messages give it, or a bare name."""
    if path.exists():
        return path
    stored = {export.file.path for export in known}
    if label(path, folder) in stored:
        return path
    named = [found for found in stored if Path(found).name == str(path)]
    return folder / (named[0] if len(named) == 1 else path)


def _last_merged(own: Sequence[StoredExport], path: str) -> str | None:
    versions = (e.file for e in reversed(own) if e.status == "merged" and e.file.path == path)
    return next((file.digest for file in versions), None)


def _readers(sources: Mapping[str, Source], folder: Path, path: Path) -> dict[str, FilesSource]:
    """The sources whose files include this one."""
    readers = {}
    for name, source in sources.items():
        try:
            if isinstance(source, FilesSource) and any(map(path.samefile, source.paths(folder))):
                readers[name] = source
        except (InputError, FileNotFoundError):
            continue  # the source's folder, or this file, is not there
    return readers
