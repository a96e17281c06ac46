"""Answer a user's own query."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from regimewatch.storage.database import reading
from regimewatch.storage.errors import StorageError

_READS = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
_BATCH = 10_000


@contextmanager
def answer(path: Path, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """Yield the names of the result's columns, and its rows as they come."""
    with reading(path) as db:
        try:
            # A read-only connection would still let COPY overwrite a file, even the database.
            statements = db.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READS:
                raise StorageError(
                    "`sql` is read-only: it takes one query, such as SELECT, FROM, SHOW or "
                    "DESCRIBE. For files, use --format or `regimewatch export`."
                )
            result = db.execute(query)
            columns = [column[0] for column in result.description]
            yield columns, chain.from_iterable(iter(lambda: result.fetchmany(_BATCH), []))
        except duckdb.Error as error:
            raise StorageError(str(error)) from None
