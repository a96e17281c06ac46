"""The current value of every series on every date, and the values that those replaced."""

import json
from dataclasses import astuple, dataclass
from datetime import date
from typing import Literal

import pandas as pd

from regimewatch.storage.connection import Connection
from regimewatch.storage.grids import differences, read_grid
from regimewatch.storage.tables import staged

_SOURCE_COLUMNS = "source, definition, kind, period, file_columns"


@dataclass(frozen=True)
class StoredSource:
    """A row of `sources`."""

    source: str
    definition: str
    kind: Literal["price", "rate", "change"]
    period: Literal["day", "week", "month", "quarter", "year"]
    file_columns: tuple[str, ...] = ()


def stored_sources(db: Connection) -> dict[str, StoredSource]:
    """What each source has been read as, by name."""
    found = db.sql(f"SELECT {_SOURCE_COLUMNS} FROM sources")
    return {
        name: StoredSource(name, definition, kind, period, tuple(json.loads(columns)))
        for name, definition, kind, period, columns in found.fetchall()
    }


def define(db: Connection, source: StoredSource) -> None:
    """Record what a source is read as from now on."""
    undefine(db, source.source)
    *fields, columns = astuple(source)
    # DuckDB 1.0 cannot read a column of lists that are all empty.
    row = [*fields, json.dumps(columns, ensure_ascii=False)]
    db.execute(f"INSERT INTO sources ({_SOURCE_COLUMNS}) VALUES (?, ?, ?, ?, ?)", row)


def undefine(db: Connection, source: str) -> None:
    """Leave it to a source's next data to say what it is."""
    db.execute("DELETE FROM sources WHERE source = ?", [source])


def read(db: Connection, source: str) -> pd.DataFrame:
    """A source's values, with a column for each series that it has ever had."""
    listed = db.execute("SELECT series FROM series WHERE source = ? ORDER BY series", [source])
    names = [name for (name,) in listed.fetchall()]
    return read_grid(db, "SELECT *, 0 AS turn FROM observations", [], names)


def revise(
    db: Connection, source: str, old: pd.DataFrame, new: pd.DataFrame, run_id: int | None
) -> int:
    """Replace what `read` gave by new values, and count the values that changed."""
    changes = differences(old, new)
    if not changes:
        return 0
    added = new.columns.difference(old.columns).tolist()
    db.execute(
        "INSERT INTO series (series, source) SELECT unnest(?::VARCHAR[]), ?", [added, source]
    )
    with staged(db, changes) as changed:
        if not old.empty:
            _set_aside(db, changed, run_id)
        db.execute(
            "INSERT INTO observations BY NAME "
            f"SELECT *, ? AS run_id FROM {changed} WHERE value IS NOT NULL",
            [run_id],
        )
    return len(changes)


def _set_aside(db: Connection, changed: str, run_id: int | None) -> None:
    db.execute(
        f"""
        INSERT INTO revisions (series, date, value, run_id, replaced_by, replaced_at)
        SELECT series, date, value, run_id, ?, now() AT TIME ZONE 'UTC'
        FROM observations SEMI JOIN {changed} USING (series, date)
        """,
        [run_id],
    )
    db.execute(f"""
        DELETE FROM observations AS old USING {changed} AS new
        WHERE old.series = new.series AND old.date = new.date
    """)


def last_dates(db: Connection) -> dict[str, date]:
    """The latest date with a value, by source."""
    query = "SELECT source, max(date) FROM observations JOIN series USING (series) GROUP BY source"
    return dict(db.sql(query).fetchall())


def past_waits(db: Connection, since: date) -> dict[str, list[tuple[date, date]]]:
    """By source, each last date that was later passed, with the last night that it stood."""
    query = """
        SELECT source, last_date, max(as_of) FROM source_outcomes JOIN runs USING (run_id)
        WHERE as_of >= ? AND last_date IS NOT NULL GROUP BY source, last_date
        QUALIFY last_date < max(last_date) OVER (PARTITION BY source)
    """
    waits: dict[str, list[tuple[date, date]]] = {}
    for source, last_date, night in db.execute(query, [since]).fetchall():
        waits.setdefault(source, []).append((last_date, night))
    return waits
