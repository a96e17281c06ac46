"""Open one DuckDB file, offline, in the format that DuckDB 1.0 and later can read."""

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


def is_held(error: duckdb.Error) -> bool:
    """Whether a connection failed because another client has the file open."""
    in_this_process = isinstance(error, duckdb.ConnectionException)
    return in_this_process or any(
        sign in str(error) for sign in ("Could not set lock", "File is already open")
    )


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Turn DuckDB's and the file system's errors into one that starts with `what`."""
    try:
        yield
    except duckdb.Error as error:
        raise StorageError(f"{what}: {error}") from error
    except OSError as error:
        raise StorageError(f"{what}: {error.strerror or error}.") from error
