"""Protect a SQL client that has the database open for writing when it is replaced.

The client goes on with the old file, so that file is kept under a second name. But the client
still puts its write-ahead log at the old path, beside the new file, into which DuckDB would replay
it. A marker file says whose log that is.
"""

import json
import shutil
from datetime import datetime
from pathlib import Path

import duckdb

from regimewatch.storage.connection import connect_unless_held, log_of


def has_writer(path: Path) -> bool:
    """Whether a client has the file open for writing."""
    try:
        db = connect_unless_held(path)
    except duckdb.Error:  # it is gone, or has another file's log: nobody could be holding it
        return False
    if db:
        db.close()
    return db is None


def kept_files(path: Path) -> list[Path]:
    """The earlier files that were kept for clients."""
    prefix = f"{path.stem}.kept-"
    found = (file for file in path.parent.iterdir() if file.name.startswith(prefix))
    return sorted(file for file in found if file.suffix == path.suffix)


def keep_aside(path: Path, *, has_news: bool) -> Path:
    """Let the published file outlive the swap. `has_news`: it holds what its successor lacks."""
    kept = path.with_name(f"{path.stem}.kept-{datetime.now():%Y%m%d-%H%M%S-%f}{path.suffix}")
    connected = has_writer(path)
    _link(path, kept)
    if log_of(path).exists():
        _link(log_of(path), log_of(kept))
    if connected:
        untouched_at = None if has_news else kept.stat().st_mtime_ns
        draft = path.with_name(f"{path.name}.client-draft")
        draft.write_text(json.dumps([kept.name, untouched_at]), encoding="utf-8")
        draft.replace(_marker(path))
    return kept


def has_stray_log(path: Path) -> bool:
    """Whether the log beside the database belongs to an earlier file."""
    return _marker(path).exists() and log_of(path).exists() and not has_writer(path)


def tidy(path: Path) -> None:
    """Move a stray log to its own file. Once the client is gone, drop a file it never wrote to."""
    if not _marker(path).exists():
        return
    name, untouched_at = json.loads(_marker(path).read_text(encoding="utf-8"))
    kept = path.with_name(name)
    if has_stray_log(path):
        log_of(path).replace(log_of(kept))
    if has_writer(kept):
        return
    if kept.exists() and kept.stat().st_mtime_ns == untouched_at and not log_of(kept).exists():
        kept.unlink()
    _marker(path).unlink()


def _link(file: Path, second_name: Path) -> None:
    try:
        second_name.hardlink_to(file)  # so that the client's later writes land in it too
    except OSError:  # a file system without links
        shutil.copyfile(file, second_name)


def _marker(path: Path) -> Path:
    return path.with_name(f"{path.name}.client")
