"""Open one DuckDB file, offline, in a format that DuckDB 1.0 and later can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import duckdb

from regimewatch.storage.errors import StorageError

Connection = duckdb.DuckDBPyConnection

_IN_USE = (
    "Could not set lock",
    "File is already open",  # on Windows
    "Unique file handle conflict",  # in this process
)


def connect(path: Path | Literal[":memory:"], *, read_only: bool = False) -> Connection:
    """Connect. An extension that is not built in is never downloaded."""
    return duckdb.connect(
        path,
        read_only=read_only,
        config={"storage_compatibility_version": "v1.0.0", "autoinstall_known_extensions": False},
    )


def attach(db: Connection, path: Path, name: str) -> None:
    """Let a connection read a second file, under this name."""
    db.execute(f"ATTACH {literal(str(path))} AS {name} (TYPE duckdb, READ_ONLY)")


def logs_of(path: Path) -> list[Path]:
    """Where DuckDB keeps the writes that it has not yet merged into `path`, the usual one first."""
    return [path.with_name(f"{path.name}.wal{end}") for end in ("", ".checkpoint", ".recovery")]


def is_in_use(error: duckdb.Error) -> bool:
    """Whether opening a file failed only because a client has it open."""
    in_this_process = isinstance(error, duckdb.ConnectionException)
    return in_this_process or any(sign in str(error) for sign in _IN_USE)


def literal(text: str) -> str:
    """Text as SQL, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    """The name of a table or a column as SQL."""
    return '"' + name.replace('"', '""') + '"'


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
