"""Other programs that have the database open.

DuckDB finds a file's write-ahead log by the file's name. If the file were replaced under a client
that writes, its log would be replayed into the new file, and corrupt it. So the file is replaced
only while it has no log, and while our own lock keeps writers from opening it.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from regimewatch.storage.connection import attach, connect, is_in_use, logs_of

# A client opens the file and then locks it. One that is caught between the two must meet our lock.
_OPENING_SECONDS = 0.02


def has_data(path: Path) -> bool:
    """Whether there is a file, and not just a name for one."""
    return path.exists() and path.stat().st_size > 0


@contextmanager
def keeping_writers_out(path: Path) -> Iterator[bool]:
    """Yield whether no client has the file open for writing. If none has, none can until we leave.

    Do not open the file meanwhile: closing it would end every lock that this process has on it.
    """
    if not has_data(path):
        yield True
        return
    with connect(":memory:") as lock:
        try:
            attach(lock, path, "held")
        except duckdb.Error as error:
            if not is_in_use(error):
                raise
            yield False
        else:
            held = path.stat().st_ino
            if os.name == "nt":  # which replaces no open file, and so needs no lock
                lock.execute("DETACH held")
            yield True
            if path.stat().st_ino != held:
                time.sleep(_OPENING_SECONDS)


def has_writer(path: Path) -> bool:
    """Whether a client has the file open for writing."""
    with keeping_writers_out(path) as is_free:
        return not is_free


def recover(path: Path) -> None:
    """Merge the log of a client that died into the file, unless another has the file open."""
    if not has_data(path):
        for log in logs_of(path):  # of a file that was deleted
            log.unlink(missing_ok=True)
    elif any(log.exists() for log in logs_of(path)):
        try:
            with connect(path) as db:
                db.execute("CHECKPOINT")
        except duckdb.Error as error:
            if not is_in_use(error):
                raise


def has_client_of_earlier_file(path: Path) -> bool:
    """Whether a client that release 0.1.0 replaced the file under is still there.

    That release left a marker with the name of the client's file. The client's log goes to it.
    """
    marker = path.with_name(f"{path.name}.client")
    if not marker.exists():
        return False
    kept = path.with_name(json.loads(marker.read_text(encoding="utf-8"))[0])
    is_there = has_writer(kept)
    with suppress(duckdb.Error):  # the log does not fit the file, which is the point
        if has_writer(path):
            return is_there
    with suppress(FileNotFoundError):
        logs_of(path)[0].replace(logs_of(kept)[0])
    if not is_there:
        marker.unlink(missing_ok=True)
    return is_there
