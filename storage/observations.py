"""The current value of every series on every date, and the values that those replaced."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import append, rows, staged


@dataclass(frozen=True)
class StoredSource:
    """A row of `sources`."""

    source: str
    definition: str
    kind: Literal["price", "rate"]
    period: Literal["day", "week", "month", "quarter", "year"]
    file_columns: tuple[str, ...] = ()


def stored_sources(db: Connection) -> dict[str, StoredSource]:
    """What each source has been read as, by name."""
    return {
        row["source"]: StoredSource(**row | {"file_columns": tuple(row["file_columns"])})
        for row in rows(db, "FROM sources")
    }


def define(db: Connection, sources: Sequence[StoredSource], run_id: int | None) -> None:
    """Record new or redefined sources. Values under an earlier definition are withdrawn."""
    if sources:
        clear(db, [source.source for source in sources], run_id)
        append(db, "sources", pa.Table.from_pylist([asdict(source) for source in sources]))


def clear(db: Connection, sources: Sequence[str], run_id: int | None) -> None:
    """Withdraw all of these sources' values, and their definitions."""
    with staged(db, {"source": sources}) as cleared:
        revise(db, withdrawals(cleared), run_id)
        db.execute(f"DELETE FROM sources WHERE source IN (FROM {cleared})")


def withdrawals(sources: str) -> str:
    """A query that gives `revise` a NULL for each value of the sources in that relation."""
    return f"""
        SELECT source, series, date, NULL::DOUBLE AS value
        FROM observations JOIN series USING (series) SEMI JOIN {sources} USING (source)
    """


def write(db: Connection, series: Mapping[str, pd.Series], run_id: int | None) -> Counter[str]:
    """Store each source's single series. NaN withdraws a value; dates left out stay as they are."""
    if not series:
        return Counter()
    values = pa.concat_tables(long_form(one.to_frame(name)) for name, one in series.items())
    with staged(db, values) as new:
        return revise(db, f"SELECT series AS source, * FROM {new}", run_id)


def revise(db: Connection, query: str, run_id: int | None) -> Counter[str]:
    """Apply a query's (source, series, date, value) rows, and count the changes by source."""
    db.execute(f"""
        CREATE TEMP TABLE revised AS
        SELECT new.source, series, date, new.value, old.value AS was, old.run_id
        FROM ({query}) AS new LEFT JOIN observations AS old USING (series, date)
        WHERE new.value IS DISTINCT FROM old.value
    """)
    db.execute(
        """
        INSERT INTO revisions SELECT series, date, was, run_id, ?, now() AT TIME ZONE 'UTC'
        FROM revised WHERE was IS NOT NULL
        """,
        [run_id],
    )
    db.execute("""
        DELETE FROM observations AS old USING revised
        WHERE was IS NOT NULL AND old.series = revised.series AND old.date = revised.date;
        INSERT INTO series SELECT series, source FROM revised EXCEPT FROM series
    """)
    db.execute(
        """
        INSERT INTO observations SELECT series, date, value, ?
        FROM revised WHERE value IS NOT NULL ORDER BY series, date
        """,
        [run_id],
    )
    changed = db.sql("SELECT source, count(*) FROM revised GROUP BY source").fetchall()
    db.execute("DROP TABLE revised")
    return Counter(dict(changed))


def long_form(values: pd.DataFrame) -> pa.Table:
    """(series, date, value) rows for a frame with a column for each series. NaN becomes NULL."""
    dates, names = values.shape
    codes = np.repeat(np.arange(names, dtype=np.int32), dates)
    return pa.table(
        {
            "series": pa.array(list(values.columns), pa.string()).take(codes),
            "date": np.tile(values.index.to_numpy("datetime64[D]"), names),
            "value": pa.array(values.to_numpy(np.float64).ravel("F"), from_pandas=True),
        }
    )


def last_dates(db: Connection) -> dict[str, date]:
    """The latest date with a value, by source."""
    query = "SELECT source, max(date) FROM observations JOIN series USING (series) GROUP BY source"
    return dict(db.sql(query).fetchall())


def read(
    db: Connection, sources: Sequence[str], through: Mapping[str, date] | None = None
) -> Iterator[tuple[str, pd.Series]]:
    """Each series of these sources, with its source's name. `through` gives some a last date."""
    names = rows(db, "FROM series WHERE source IN (SELECT unnest(?)) ORDER BY series", [sources])
    if not names:
        return
    wanted_names = [row["series"] for row in names]
    limits = [(through or {}).get(name, date.max) for name in wanted_names]
    codes = np.arange(len(names), dtype=np.int32)
    with staged(db, {"series": wanted_names, "code": codes, "through": limits}) as wanted:
        found = db.sql(f"""
            SELECT code, date, value FROM observations JOIN {wanted} USING (series)
            WHERE date <= through ORDER BY code, date
        """).to_arrow_table()
    codes, dates, values = (column.to_numpy() for column in found.columns)
    edges = np.searchsorted(codes, np.arange(len(names) + 1))
    index, days = pd.DatetimeIndex([]), dates[:0]
    for row, start, stop in zip(names, edges[:-1], edges[1:], strict=True):
        if start == stop:
            continue
        if not np.array_equal(days, dates[start:stop]):  # a site's pages share one index
            days = dates[start:stop]
            index = pd.DatetimeIndex(days.astype("datetime64[s]"), name="date")
        yield row["source"], pd.Series(values[start:stop], index, name=row["series"], copy=False)
