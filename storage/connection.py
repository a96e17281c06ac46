"""Open one DuckDB file, offline, in a format that DuckDB 1.0 and later can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from regimewatch.storage.errors import StorageError

Connection = duckdb.DuckDBPyConnection


def connect(path: Path, *, read_only: bool = False) -> Connection:
    """Connect. An extension that is not built in is never downloaded."""
    return duckdb.connect(
        path,
        read_only=read_only,
        config={"storage_compatibility_version": "v1.0.0", "autoinstall_known_extensions": False},
    )


def log_of(path: Path) -> Path:
    """Where DuckDB keeps the writes that it has not yet merged into `path`."""
    return path.with_name(f"{path.name}.wal")


def connect_unless_held(path: Path) -> Connection | None:
    """Connect read-only, or give None if a client has the file open for writing."""
    try:
        return connect(path, read_only=True)
    except duckdb.ConnectionException:  # the client is in this process
        return None
    except duckdb.IOException as error:
        if any(sign in str(error) for sign in ("Could not set lock", "File is already open")):
            return None
        raise


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Turn DuckDB's and the file system's errors into one that starts with `what`."""
    try:
        yield
    except duckdb.Error as error:
        raise StorageError(f"{what}: {error}") from error
    except BrokenPipeError:  # the reader of our output has left, as `head` does
        raise
    except OSError as error:
        raise StorageError(f"{what}: {error.strerror or error}.") from error
