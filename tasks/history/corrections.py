"""What the owner can say about a file: that it is wrong, or that it is right after all."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

from regimewatch.storage import exports, observations
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import Export, File
from regimewatch.storage.runs import last_run
from regimewatch.tasks.errors import InputError, SettingsError
from regimewatch.tasks.history.fetching import plan
from regimewatch.tasks.history.merging import merge_afresh
from regimewatch.tasks.history.storing import store_fetched
from regimewatch.tasks.sources.base import NewExport, Source
from regimewatch.tasks.sources.files import FilesSource
from regimewatch.tasks.sources.folders import identify, label


def forget(db: Connection, sources: Mapping[str, Source], folder: Path, path: Path) -> list[str]:
    """Withdraw a file's values and restore the earlier ones. Gives a sentence for each series."""
    known = exports.read_before(db)
    file = _version(path, folder, known)
    # A copy that another series reads may be right there: exports get dropped in the wrong folder.
    readers = _readers(sources, folder, folder / file.path)
    holders = [name for name, own in known.items() if any(e.file == file for e in own.values())]
    moved = [name for name, own in known.items() if _readings(own, file)]
    names = sorted({*readers, *holders}) or moved
    if not names:
        raise _unknown(path)
    return [_forget(db, name, file, _readings(known[name], file)) for name in names]


def _forget(db: Connection, name: str, file: File, readings: list[int]) -> str:
    exports.set_forgotten(db, name, file, True)
    if not readings:
        return f"{name}: nothing was stored from {file.path} as it is now, and nothing will be."
    counted = exports.merged(db, name).keys() & readings
    exports.withdraw(db, readings, "forgotten")
    if not counted:
        return f"{name}: forgot {file.path}, which was read under earlier settings."
    before = observations.read(db, name)
    changed = observations.revise(db, name, before, merge_afresh(db, name), None)
    if not exports.merged(db, name):
        observations.undefine(db, name)
    return f"{name}: forgot {file.path}. Values restored or withdrawn: {changed:,}."


def accept(db: Connection, sources: Mapping[str, Source], folder: Path, path: Path) -> list[str]:
    """Merge a held or forgotten file over what is stored. Gives a sentence for each series."""
    path = _locate(path, folder)
    readers = _readers(sources, folder, path)
    if not readers:
        raise SettingsError(f"{path} is not among the files of any series in the settings.")
    file = identify(path, folder)
    for name in readers:
        exports.set_forgotten(db, name, file, False)
    run = last_run(db)
    said = []
    for request in plan(db, readers, folder, run["as_of"] if run else date.today()):
        others = {key: e for key, e in request.exports.items() if e.file.digest != file.digest}
        fetched = readers[request.name].read(replace(request, exports=others), [path])
        if not fetched.new_files:
            raise InputError(
                " ".join(fetched.problems) or f"{file.path} starts after the last run."
            )
        [new_file] = fetched.new_files
        rivals = (new_file.export, *exports.merged(db, request.name).values())
        reach, tiebreak = max(export.standing for export in rivals)
        winner = NewExport(
            replace(new_file.export, reach=reach, tiebreak=tiebreak), new_file.values, True
        )
        changed = store_fetched(
            db, replace(fetched, request=request, new_files=[winner]), None
        ).changed
        said.append(f"{request.name}: accepted {file.path}. Values added or revised: {changed:,}.")
    return said


def _locate(path: Path, folder: Path) -> Path:
    """Take a path from here, or else from the settings' folder, as messages give it."""
    return path if path.exists() else folder / path


def _version(path: Path, folder: Path, known: Mapping[str, Mapping[int, Export]]) -> File:
    """The file as it is now. If it is gone, or only its name is given, as it was last stored."""
    if (located := _locate(path, folder)).is_file():
        return identify(located, folder)
    labels = {label(path, folder), label(located, folder)}
    files = {key: export.file for own in known.values() for key, export in own.items()}
    named = {
        key: f for key, f in files.items() if f.path in labels or Path(f.path).name == str(path)
    }
    paths = sorted({file.path for file in named.values()})
    if len(paths) > 1:
        raise SettingsError(f"Say which of these to forget: {', '.join(paths)}.")
    if not named:
        raise _unknown(path)
    return named[max(named)]


def _unknown(path: Path) -> SettingsError:
    return SettingsError(f"No values are stored from {path}. The table `exports` lists the files.")


def _readings(own: Mapping[int, Export], file: File) -> list[int]:
    return [key for key, export in own.items() if export.file.digest == file.digest]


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
