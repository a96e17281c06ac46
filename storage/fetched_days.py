"""The record of which days were fetched, and of histories that a service may no longer have."""

from collections import defaultdict

import pandas as pd

from regimewatch.storage.connection import Connection
from regimewatch.storage.grids import read_grid
from regimewatch.storage.observations import StoredSource
from regimewatch.storage.tables import staged

NO_DAYS = pd.DataFrame(
    {"total": 0.0, "tries_left": 0, "is_complete": False},
    pd.DatetimeIndex([], dtype="datetime64[s]", name="date"),
)

_OF_SOURCE = "source = $1 AND definition = $2"


def read_all(db: Connection) -> defaultdict[str, dict[str, pd.DataFrame]]:
    """By source and definition, a row for each day, as in `NO_DAYS`."""
    days = db.sql("FROM fetched_days ORDER BY date").df().astype({"date": "datetime64[s]"})
    found: defaultdict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for (source, definition), own in days.groupby(["source", "definition"]):
        found[source][definition] = own.set_index("date")[NO_DAYS.columns]
    return found


def series_with_values(db: Connection) -> dict[str, list[str]]:
    """By source, the series that hold something now."""
    held = "series SEMI JOIN observations USING (series)"
    return dict(db.sql(f"SELECT source, list(series) FROM {held} GROUP BY source").fetchall())


def write(db: Connection, source: StoredSource, record: pd.DataFrame) -> None:
    """Add these days to the record, or replace what it says of them."""
    key = [source.source, source.definition]
    with staged(db, record.reset_index(names="date")) as new:
        db.execute(
            f"DELETE FROM fetched_days WHERE {_OF_SOURCE} AND date IN (SELECT date FROM {new})", key
        )
        rows = f"SELECT $1 AS source, $2 AS definition, * FROM {new}"
        db.execute(f"INSERT INTO fetched_days BY NAME {rows}", key)


def shelve(db: Connection, source: StoredSource) -> None:
    """Keep a copy of a source's values, before it gets another definition."""
    db.execute(
        """
        INSERT INTO shelved_observations BY NAME
        SELECT source, $2 AS definition, series, date, value
        FROM observations JOIN series USING (series) WHERE source = $1
        """,
        [source.source, source.definition],
    )


def unshelve(db: Connection, source: StoredSource) -> pd.DataFrame:
    """Take back the values that a source had under this definition."""
    key, shelf = [source.source, source.definition], f"FROM shelved_observations WHERE {_OF_SOURCE}"
    names = [name for (name,) in db.execute(f"SELECT DISTINCT series {shelf}", key).fetchall()]
    values = read_grid(db, f"SELECT *, 0 AS turn {shelf}", key, sorted(names))
    db.execute(f"DELETE {shelf}", key)
    return values
