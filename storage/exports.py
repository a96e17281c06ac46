"""The record of which files were read, and what each one said.

People export the same history again and again, so `export_values` keeps only what differs from
the exports before. A row there holds for every later export that covers its series and date, up
to the next row. Rows of forgotten exports therefore stay.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import Literal, NamedTuple

import pandas as pd

from regimewatch.storage.connection import Connection
from regimewatch.storage.grids import differences, read_grid
from regimewatch.storage.tables import Row, append_rows, rows, staged

_MERGED = "(FROM exports SEMI JOIN sources USING (source, definition) WHERE status = 'merged')"


class File(NamedTuple):
    """One version of a file."""

    path: str
    digest: str
    size: int


@dataclass(frozen=True)
class Export:
    """One reading of a file. The fields are explained in the `exports` table."""

    file: File
    definition: str
    options: str
    first_date: date
    last_date: date
    starts_whole: bool
    ends_whole: bool
    is_cut: bool
    holds_counts: bool
    reach: date
    tiebreak: float
    is_complete: bool = False

    @property
    def standing(self) -> tuple[date, float]:
        """Where exports overlap, the highest wins, and of equals the one stored last."""
        return self.reach, self.tiebreak


def merged(db: Connection, source: str) -> dict[int, Export]:
    """The exports that make up a source's values, by id, the winner last."""
    query = f"FROM {_MERGED} WHERE source = ? ORDER BY reach, tiebreak, export_id"
    return {row["export_id"]: _export(row) for row in rows(db, query, [source])}


def read_before(db: Connection) -> defaultdict[str, dict[int, Export]]:
    """By source and id, oldest first: what was merged under this or an earlier definition."""
    found: defaultdict[str, dict[int, Export]] = defaultdict(dict)
    for row in rows(db, "FROM exports WHERE status = 'merged' ORDER BY export_id"):
        found[row["source"]][row["export_id"]] = _export(row)
    return found


def _export(row: Row) -> Export:
    file = File(*(row[name] for name in File._fields))
    return Export(file, *(row[field.name] for field in fields(Export)[1:]))


def partial_dates(db: Connection) -> dict[str, list[date]]:
    """By series, the periods that an export starts or ends inside of, and that none has whole."""
    return dict(
        db.sql(f"""
            WITH listed AS (FROM {_MERGED} JOIN export_series USING (export_id)),
            parts AS (
                SELECT series, first_date AS date FROM listed WHERE NOT starts_whole
                UNION SELECT series, last_date FROM listed WHERE NOT ends_whole
            )
            SELECT series, list(date) FROM parts WHERE NOT EXISTS (
                FROM listed WHERE series = parts.series AND parts.date
                BETWEEN first_date + (NOT starts_whole)::INTEGER
                AND last_date - (NOT ends_whole)::INTEGER
            )
            GROUP BY series
        """).fetchall()
    )


def behind(db: Connection, source: str) -> frozenset[str]:
    """The series that no export lists which reaches as far as the source's furthest."""
    query = f"""
        SELECT series FROM {_MERGED} JOIN export_series USING (export_id) WHERE source = ?
        GROUP BY series QUALIFY max(last_date) < max(max(last_date)) OVER ()
    """
    return frozenset(series for (series,) in db.execute(query, [source]).fetchall())


def left_out(
    db: Connection, source: str, pages: Sequence[str]
) -> list[tuple[date, date, list[str]]]:
    """The whole periods of each complete export, and those of `pages` that it does not list.

    A site may be exported section by section. So a page counts only if some export has listed it
    beside this one's most often listed page.
    """
    query = f"""
        WITH listed AS MATERIALIZED (
            FROM {_MERGED} JOIN export_series USING (export_id) WHERE source = $source
        ),
        anchors AS MATERIALIZED (
            SELECT export_id, arg_max(series, (times, series)) AS anchor,
                any_value(first_date + (NOT starts_whole)::INTEGER) AS first_whole,
                any_value(last_date - (NOT ends_whole)::INTEGER) AS last_whole
            FROM (SELECT *, count(*) OVER (PARTITION BY series) AS times FROM listed)
            WHERE is_complete GROUP BY export_id
        ),
        beside AS (
            SELECT DISTINCT one.series AS anchor, other.series
            FROM listed AS one JOIN listed AS other USING (export_id)
            WHERE one.series IN (SELECT anchor FROM anchors)
                AND other.series IN (SELECT unnest($pages))
        )
        SELECT any_value(first_whole), any_value(last_whole), list(series)
        FROM anchors JOIN beside USING (anchor) ANTI JOIN listed USING (export_id, series)
        GROUP BY export_id
    """
    return db.execute(query, {"source": source, "pages": list(pages)}).fetchall()


def add(
    db: Connection, source: str, export: Export, values: pd.DataFrame, run_id: int | None
) -> None:
    """Keep an export, and those of its values that the exports before it do not give."""
    [(export_id,)] = db.sql("SELECT coalesce(max(export_id), 0) + 1 FROM exports").fetchall()
    which = {"export_id": export_id, "source": source, "status": "merged", "run_id": run_id}
    append_rows(db, "exports", [vars(export) | export.file._asdict() | which])
    with staged(db, {"series": values.columns}) as listed:
        db.execute(
            f"INSERT INTO export_series BY NAME SELECT ? AS export_id, * FROM {listed}", [export_id]
        )
    with staged(db, differences(values_of(db, export_id, export), values)) as changed:
        db.execute(
            f"INSERT INTO export_values BY NAME SELECT ? AS export_id, * FROM {changed}",
            [export_id],
        )


def values_of(db: Connection, export_id: int, export: Export) -> pd.DataFrame:
    """What an export said, whether or not its file is still there."""
    listed = db.execute("SELECT series FROM export_series WHERE export_id = ?", [export_id])
    names = [name for (name,) in listed.fetchall()]
    query = """
        SELECT *, export_id AS turn FROM export_values WHERE export_id <= ? AND date BETWEEN ? AND ?
    """
    return read_grid(db, query, [export_id, export.first_date, export.last_date], names)


def withdraw(db: Connection, ids: Sequence[int], why: Literal["forgotten", "reread"]) -> None:
    """Take exports out of the merge."""
    db.execute("UPDATE exports SET status = ? WHERE export_id IN (SELECT unnest(?))", [why, ids])


def forgotten(db: Connection) -> dict[str, list[str]]:
    """By source, the digests of the files that are not to be read."""
    return dict(db.sql("SELECT source, list(digest) FROM forgotten_files GROUP BY ALL").fetchall())


def set_forgotten(db: Connection, source: str, file: File, is_forgotten: bool) -> None:
    """Say whether a source is to pass over a file, under whatever name it finds it."""
    db.execute("DELETE FROM forgotten_files WHERE source = ? AND digest = ?", [source, file.digest])
    if is_forgotten:
        append_rows(db, "forgotten_files", [{"source": source, **file._asdict()}])
