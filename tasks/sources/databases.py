"""Run an owner's query on any database that SQLAlchemy knows, without changing anything in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import limits
from regimewatch.tasks.settings.file import resolve
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Unavailable
from regimewatch.tasks.sources.secrets import without

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

    from regimewatch.tasks.reader.grid import Grid

SINCE = re.compile(r"(?<![:\w]):since\b")

_BATCH = 100_000  # rows
_READ_ONLY = {
    "postgresql": ("SET TRANSACTION READ ONLY", "SET LOCAL statement_timeout = '10min'"),
    "mysql": ("START TRANSACTION READ ONLY",),
    "mariadb": ("START TRANSACTION READ ONLY",),
    "oracle": ("SET TRANSACTION READ ONLY",),
    "sqlite": ("PRAGMA query_only = ON",),
}
_DRIVERS = {"postgresql": "psycopg[binary]", "bigquery": "sqlalchemy-bigquery"}
_OTHER_COLON = re.compile(r"(?<![:\w\\]):(?!since\b)(?=\w)")
_LASTING = re.compile("password|authenticat|denied|does not exist|unknown database", re.IGNORECASE)


def run_query(address: str, folder: Path, query: str, since: date) -> "Grid":
    """The result as a table's cells. Errors hold no part of the URL."""
    import pyarrow as pa
    import sqlalchemy as sa

    from regimewatch.tasks.reader.grid import headed_grid, spell

    statement = sa.text(_OTHER_COLON.sub(r"\\:", query.strip().rstrip(";")))
    if SINCE.search(query):
        statement = statement.bindparams(since=since)
    with _reading(_url(address, folder)) as connection:
        # As a cursor, which holds a batch in memory, and takes no second statement.
        result = connection.execution_options(stream_results=True).execute(statement)
        names, count = list(result.keys()), 0
        chunks: list[list[pa.Array]] = [[] for _ in names]
        for rows in result.partitions(_BATCH):
            limits.check_cells(count := count + len(rows), len(names))
            for column, cells in zip(chunks, zip(*rows, strict=True), strict=True):
                column.append(pa.array(map(spell, cells), pa.string()))
    if not count:
        raise InputError("The query gave no rows.")
    return headed_grid(names, [pa.chunked_array(column) for column in chunks])


def _url(address: str, folder: Path) -> "URL":
    import sqlalchemy as sa

    try:
        url = sa.make_url(re.sub("^postgres://", "postgresql://", address))
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("sql is not a URL such as postgresql://user@host/database.") from None
    if "@" in (url.host or ""):
        raise InputError("The URL has two @. In a password, write it as %40.")
    kind = url.get_backend_name()
    if kind == "sqlite" and url.database and "uri" not in url.query:
        if not (path := resolve(folder, url.database)).is_file():  # connecting would create it
            raise InputError("The SQLite file does not exist.")
        return url.set(database=str(path))
    if kind == "postgresql" and "psycopg" in url.get_driver_name():
        return url.set(query={"connect_timeout": str(base.TIMEOUT), **url.query})
    if kind == "bigquery" and not {"credentials_path", "credentials_base64"} & url.query.keys():
        from regimewatch.tasks.sources.analytics.google import key_path

        return url.update_query_dict({"credentials_path": key_path("BigQuery")})
    return url


@contextmanager
def _reading(url: "URL") -> Iterator["Connection"]:
    """A transaction that is never committed, and is read-only where the database can be told."""
    import sqlalchemy as sa

    is_connected = False
    try:
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
            is_connected = True
            for statement in _READ_ONLY.get(connection.dialect.name, ()):
                connection.exec_driver_sql(statement)
            yield connection
        return
    except InputError:
        raise
    except (ImportError, sa.exc.NoSuchModuleError):
        driver = _DRIVERS.get(url.drivername, f"a driver for {url.drivername}")
        error = InputError(f"This database needs a driver. Install {driver} with pip.")
    except Exception as failure:  # each driver has its own errors
        said = without(_secrets(url, is_connected), str(getattr(failure, "orig", failure)))
        if is_connected and not getattr(failure, "connection_invalidated", False):
            error = InputError(
                f"The query failed. It must be one SELECT, and runs read-only: {said}"
            )
        elif _LASTING.search(said):
            error = InputError(f"The database refused the login. Check the URL. It said: {said}")
        else:
            error = Unavailable(f"The database could not be reached: {said}")
    raise error from None  # the driver's own error may hold the URL


def _secrets(url: "URL", is_connected: bool) -> list[str]:
    """Once logged in, a database speaks of tables, whose names may well contain the user's."""
    options = [value for values in url.normalized_query.values() for value in values]
    login = [] if is_connected else [url.username, url.host]
    return [*filter(None, (url.password, *login)), *(value for value in options if len(value) > 3)]
