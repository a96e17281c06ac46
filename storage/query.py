"""Answer a user's own query."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from regimewatch.storage.database import reading
from regimewatch.storage.errors import StorageError

# EXPLAIN ANALYZE runs the statement after it, so that is the one to check.
_EXPLAIN = re.compile(r"^\s*explain\s+(analy[sz]e\s+)?", re.IGNORECASE)
_BATCH = 10_000


@contextmanager
def answer(path: Path, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """Yield the names of the result's columns, and its rows as they come."""
    with reading(path) as db:
        try:
            # A read-only connection would still let COPY overwrite a file, even the database.
            statements = db.extract_statements(_EXPLAIN.sub("", query))
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise StorageError(
                    "`sql` is read-only: it takes one query, such as SELECT, FROM, SHOW or "
                    "DESCRIBE. For files, use --format or `regimewatch export`."
                )
            result = db.execute(query)
            columns = [column[0] for column in result.description]
            yield columns, chain.from_iterable(iter(lambda: result.fetchmany(_BATCH), []))
        except duckdb.Error as error:
            raise StorageError(str(error)) from None
