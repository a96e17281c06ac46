"""The record of which files were read, and what each one said.

People export the same history again and again, so `export_values` keeps only what differs from
the exports before. A row there holds for every later export that covers its series and date, up
to the next row. Rows of forgotten exports therefore stay.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from regimewatch.storage.connection import Connection
from regimewatch.storage.observations import long_form
from regimewatch.storage.tables import append, staged

# The exports that count, ranked within their source: where two overlap, the higher one wins.
LIVE = """(
    SELECT *, row_number() OVER (PARTITION BY source ORDER BY reach, tiebreak, export_id) AS rank
    FROM exports SEMI JOIN sources USING (source, definition) WHERE status = 'merged'
)"""


class File(NamedTuple):
    """One version of a file."""

    path: str
    digest: str
    size: int


@dataclass(frozen=True)
class Export:
    """A file's values, ready to merge. The other fields are explained in the `exports` table."""

    source: str
    file: File
    values: pd.DataFrame  # a column for each series
    definition: str
    options: str
    ends_whole: bool
    is_cut: bool
    holds_counts: bool
    reach: date
    tiebreak: float
    is_trusted: bool = False  # merge it even if it disagrees with what is stored


@dataclass(frozen=True)
class StoredExport:
    """What is known of a file that was read before."""

    export_id: int
    file: File
    status: str
    definition: str | None
    options: str | None
    last_date: date | None
    is_cut: bool | None


def stored_exports(db: Connection) -> defaultdict[str, list[StoredExport]]:
    """Each source's merged and forgotten exports, oldest first."""
    found = defaultdict(list)
    query = """
        SELECT source, path, digest, size, export_id, status, definition, options, last_date, is_cut
        FROM exports WHERE status != 'reread' ORDER BY export_id
    """
    for source, path, digest, size, export_id, *rest in db.sql(query).fetchall():
        found[source].append(StoredExport(export_id, File(path, digest, size), *rest))
    return found


def last_whole_dates(db: Connection) -> dict[str, date]:
    """For each series whose last period may be unfinished, the day before that period's date."""
    return dict(
        db.sql(f"""
            SELECT series, max(last_date - (NOT ends_whole)::INTEGER) AS whole
            FROM {LIVE} JOIN export_series USING (export_id)
            GROUP BY series HAVING whole < max(last_date)
        """).fetchall()
    )


def standings(db: Connection, source: str) -> list[tuple[date, float]]:
    """The reach and tiebreak of each of the source's exports that count."""
    return db.execute(f"SELECT reach, tiebreak FROM {LIVE} WHERE source = ?", [source]).fetchall()


@contextmanager
def arriving(db: Connection, exports: Sequence[Export], run_id: int | None) -> Iterator[list[int]]:
    """Make the temporary tables `arrivals`, `arriving_series` and `arriving_values`.

    They are shaped like the three lasting ones, but hold every value. Yields each export's id.
    """
    first = _next_id(db)
    ids = list(range(first, first + len(exports)))
    tables = {
        "arrivals": _labelled(ids, [pa.Table.from_pylist([_row(e, run_id)]) for e in exports]),
        "arriving_series": _labelled(ids, [pa.table({"series": list(e.values)}) for e in exports]),
        "arriving_values": _labelled(ids, [long_form(e.values).drop_null() for e in exports]),
    }
    for name, table in tables.items():
        with staged(db, table) as source:
            db.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS FROM {source}")
    del tables, table
    yield ids
    db.execute("DROP TABLE arrivals; DROP TABLE arriving_series; DROP TABLE arriving_values")


def _next_id(db: Connection) -> int:
    [(last,)] = db.sql("SELECT coalesce(max(export_id), 0) FROM exports").fetchall()
    return int(last) + 1


def _row(export: Export, run_id: int | None) -> dict[str, Any]:
    first, last = (export.values.index[end].date() for end in (0, -1))
    not_columns = ("file", "values", "is_trusted")
    return {
        **export.file._asdict(),
        **{name: value for name, value in vars(export).items() if name not in not_columns},
        "status": "merged",
        "first_date": first,
        "last_date": last,
        "run_id": run_id,
    }


def _labelled(ids: Sequence[int], tables: Sequence[pa.Table]) -> pa.Table:
    labels = np.repeat(np.array(ids, np.int32), [len(table) for table in tables])
    return pa.concat_tables(tables).add_column(0, "export_id", pa.array(labels))


def record_arrivals(db: Connection) -> None:
    """Keep what is left in `arrivals`, of which there is at most one for each source."""
    db.execute("""
        INSERT INTO exports BY NAME FROM arrivals;
        INSERT INTO export_series FROM arriving_series SEMI JOIN arrivals USING (export_id);
        INSERT INTO export_values
        SELECT export_id, series, date, new.value
        FROM (FROM arriving_values SEMI JOIN arrivals USING (export_id)) AS new
        FULL JOIN (
            SELECT a.export_id, series, date, arg_max_null(value, old.export_id) AS value
            FROM arrivals AS a JOIN arriving_series USING (export_id)
            JOIN export_values AS old USING (series)
            WHERE date BETWEEN first_date AND last_date GROUP BY ALL
        ) AS old USING (export_id, series, date)
        WHERE new.value IS DISTINCT FROM old.value ORDER BY series, date
    """)


def values_of(exports: str) -> str:
    """A query for every (export_id, series, date, value) of the exports in that relation."""
    return f"""
        SELECT e.export_id, series, date, value
        FROM {exports} AS e JOIN export_series USING (export_id) JOIN (
            SELECT *, lead(export_id) OVER (PARTITION BY series, date ORDER BY export_id) AS until
            FROM export_values
            SEMI JOIN (FROM export_series SEMI JOIN {exports} USING (export_id)) USING (series)
        ) AS kept USING (series)
        WHERE date BETWEEN first_date AND last_date AND value IS NOT NULL
        AND e.export_id >= kept.export_id AND e.export_id < coalesce(until, e.export_id + 1)
    """


def set_status(db: Connection, ids: Sequence[int], status: str) -> None:
    """Take exports out of the merge, as `forgotten` or `reread`."""
    db.execute("UPDATE exports SET status = ? WHERE export_id IN (SELECT unnest(?))", [status, ids])


def ignore(db: Connection, source: str, file: File) -> None:
    """Record as forgotten a file that was never merged, so that it is not read again."""
    row = {"export_id": _next_id(db), "source": source, **file._asdict(), "status": "forgotten"}
    append(db, "exports", pa.Table.from_pylist([row]))
