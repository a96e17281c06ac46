"""Copy the published file, and swap a new one in.

Between processes, DuckDB's readers and writers block each other. So nothing here ever writes to
the file that users open: it is replaced whole, and an open client keeps the one that it has.
"""

import os
import shutil
from pathlib import Path

from regimewatch.storage.clients import has_stray_log
from regimewatch.storage.connection import log_of
from regimewatch.storage.errors import StorageError

# Tells apart the states of a database and its write-ahead log.
Stamp = tuple[tuple[int, int, int] | None, ...]

_COPY_ATTEMPTS = 5


def stamp(path: Path) -> Stamp:
    """What changes whenever anyone writes to the database."""
    stats = (file.stat() if file.exists() else None for file in (path, log_of(path)))
    return tuple(stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)


def remove(path: Path) -> None:
    """Delete a private copy."""
    log_of(path).unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def snapshot(path: Path, copy: Path) -> Stamp:
    """Copy the database, if there is one, with what a client has written to its log."""
    for _ in range(_COPY_ATTEMPTS):
        before = stamp(path)
        remove(copy)
        if path.exists() and path.stat().st_size:
            shutil.copyfile(path, copy)
            if log_of(path).exists() and not has_stray_log(path):
                shutil.copyfile(log_of(path), log_of(copy))
        if stamp(path) == before:
            return before
    raise StorageError(f"A SQL client is writing to {path} without pause. Try again after it.")


def swap(copy: Path, path: Path) -> None:
    """Publish a closed copy. After a crash or a power cut, `path` is the old file or the new."""
    with copy.open("r+b") as file:
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, copy)
    log_of(path).unlink(missing_ok=True)
    copy.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
