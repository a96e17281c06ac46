"""Answer a user's own query, which may read any file and write none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from regimewatch.storage.connection import Connection, literal
from regimewatch.storage.database import reading
from regimewatch.storage.errors import StorageError

_BATCH = 10_000
# By its first words, since PIVOT counts as several statements. EXPLAIN ANALYZE runs what follows.
_QUERY = re.compile(
    r"(explain (analy[sz]e )?)?[( ]*"
    r"(select|from|with|values|table|(un)?pivot\w*|show|desc|describe|summarize)\b"
)
# These functions run SQL that they are handed as text, out of the sight of `_without_copy`.
_RUNS_TEXT = re.compile(r"query|json_execute_serialized_sql|\w+_external_resource\w*")
_READ_ONLY = (
    "`sql` is read-only: it takes one query, such as SELECT, FROM, PIVOT, SHOW or DESCRIBE. "
    "For files, use --format or `regimewatch export`."
)


@contextmanager
def answer(path: Path, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """Yield the names of the result's columns, and its rows as they come."""
    with TemporaryDirectory(prefix="regimewatch-") as spill, reading(path) as db:
        try:
            harmless = _harmless(db, query)
            # Locked settings stop the functions that would start a log or a profile in a file.
            db.execute(f"SET temp_directory = {literal(spill)}; SET lock_configuration = true")
            result = db.execute(harmless)
            columns = [column[0] for column in result.description]
            yield columns, chain.from_iterable(iter(lambda: result.fetchmany(_BATCH), []))
        except duckdb.Error as error:
            raise StorageError(str(error)) from None


def _harmless(db: Connection, query: str) -> str:
    """A read-only connection guards the database's tables, but no file, not even its own."""
    is_one = len(db.extract_statements(query)) == 1  # a syntax error is raised here
    pieces = _pieces(query)
    words = [text.strip().strip("\"'").lower() for kind, text in pieces if kind != "comment"]
    calls = (name for name, following in pairwise(words) if following.startswith("("))
    if not is_one or not _QUERY.match(" ".join(words)) or any(map(_RUNS_TEXT.fullmatch, calls)):
        raise StorageError(_READ_ONLY)
    harmless = "".join(_without_copy(kind, text) for kind, text in pieces)
    try:
        db.extract_statements(harmless)
    except duckdb.ParserException:
        raise StorageError(_READ_ONLY) from None
    return harmless


def _without_copy(kind: str, text: str) -> str:
    """COPY may stand inside WITH. In quotes it still names a column, but begins no statement."""
    return re.sub(r"(?i)^copy\b", r'"\g<0>"', text) if kind in ("keyword", "identifier") else text


def _pieces(query: str) -> list[tuple[str, str]]:
    """Each token's kind, and its text up to the next one, as DuckDB itself divides them."""
    data, tokens = query.encode(), duckdb.tokenize(query)
    ends = [at for at, _ in tokens[1:]] + [len(data)]
    return [
        (kind.name, data[at:end].decode()) for (at, kind), end in zip(tokens, ends, strict=False)
    ]
