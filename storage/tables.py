"""Move whole columns into DuckDB through Arrow, and rows out of it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from regimewatch.storage.connection import Connection

Row = dict[str, Any]  # by column name
Columns = Any  # an Arrow table, or a mapping from column names to arrays or lists

_serial = count()


@contextmanager
def staged(db: Connection, columns: Columns) -> Iterator[str]:
    """Make columns queryable, and yield the name to query."""
    import pyarrow as pa

    name = f"staged_{next(_serial)}"
    db.register(name, pa.table(columns))
    yield name
    db.unregister(name)


def append(db: Connection, table: str, columns: Columns) -> None:
    """Add rows to one of the schema's tables, matching columns by name."""
    with staged(db, columns) as new:
        db.execute(f"INSERT INTO {table} BY NAME FROM {new}")


def from_rows(db: Connection, table: str, records: Sequence[Mapping[str, object]]) -> Columns:
    """Columns typed like those of one of the schema's tables. What a record lacks is null."""
    import pyarrow as pa

    schema = db.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
    return pa.Table.from_pylist(records, schema)


def append_rows(db: Connection, table: str, records: Sequence[Mapping[str, object]]) -> None:
    """Add rows, each given by column name, to one of the schema's tables."""
    append(db, table, from_rows(db, table, records))


def rows(
    db: Connection, query: str, parameters: Sequence[object] | Mapping[str, object] = ()
) -> list[Row]:
    """A query's rows, each by column name."""
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
