"""Bring what nights wrote in one copy of the database into another, which a client has changed.

The client's copy is the one that goes on, so whatever it made there needs no understanding. Only
our own tables are touched, and in them only the values that the nights changed.
"""

from pathlib import Path

from regimewatch.storage.connection import Connection, attach, quoted
from regimewatch.storage.migrations import own_tables

_BASE, _NIGHTS = "regimewatch_base", "regimewatch_nights"


def carry_over(db: Connection, base: Path, nights: Path) -> bool:
    """Change `db` as `base` was changed into `nights`. All three have this release's schema.

    Gives False, and changes nothing, if `db` holds runs that are no part of that history.
    """
    attach(db, base, _BASE)
    attach(db, nights, _NIGHTS)
    runs = "SELECT run_id, started_at FROM"
    if db.sql(f"{runs} runs EXCEPT {runs} {_BASE}.runs EXCEPT {runs} {_NIGHTS}.runs").fetchall():
        return False
    for table in own_tables(db).keys() - {"schema_version"}:
        was, now = f"{_BASE}.{table}", f"{_NIGHTS}.{table}"
        start = _digest(db, was)
        if _digest(db, now) == start:
            continue
        if _digest(db, table) == start:
            db.execute(f"DELETE FROM {table}; INSERT INTO {table} FROM {now}")
        else:
            _merge(db, table, was, now)
    return True


def _columns(db: Connection, table: str) -> list[str]:
    return db.sql(f"FROM {table}").columns


def _digest(db: Connection, table: str) -> object:
    content = db.sql(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {table}").fetchall()
    return _columns(db, table), content


def _merge(db: Connection, table: str, was: str, now: str) -> None:
    """Value by value. Where both sides changed the same one, that of the nights stands."""
    shared = set(_columns(db, table)) & set(_columns(db, was))
    columns = [quoted(column) for column in _columns(db, now) if column in shared]
    key = ", ".join(_key(db, columns, [table, was, now]))

    def keyed(source: str) -> str:
        return f"""(
            SELECT rowid AS id, struct_pack({", ".join(columns)}) AS cells,
                row({key}, row_number() OVER (PARTITION BY {key} ORDER BY rowid)) AS identity
            FROM {source}
        )"""

    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE regimewatch_moves AS
        SELECT here.id, b.cells AS was, n.cells AS now
        FROM {keyed(was)} AS b
        FULL JOIN {keyed(now)} AS n ON b.identity IS NOT DISTINCT FROM n.identity
        LEFT JOIN {keyed(table)} AS here
            ON here.identity IS NOT DISTINCT FROM coalesce(n.identity, b.identity)
            -- Rows that both sides added are two rows, unless they are alike in every way.
            AND (b.id IS NOT NULL OR here.cells IS NOT DISTINCT FROM n.cells)
        WHERE b.cells IS DISTINCT FROM n.cells
        ORDER BY n.id
    """)
    changed = ", ".join(
        f"{c} = if(m.now.{c} IS DISTINCT FROM m.was.{c}, m.now.{c}, t.{c})" for c in columns
    )
    db.execute(f"""
        BEGIN;
        DELETE FROM {table} WHERE rowid IN (SELECT id FROM regimewatch_moves WHERE now IS NULL);
        UPDATE {table} AS t SET {changed} FROM regimewatch_moves AS m WHERE t.rowid = m.id;
        INSERT INTO {table} BY NAME
        SELECT now.* FROM regimewatch_moves WHERE id IS NULL AND now IS NOT NULL;
        COMMIT
    """)


def _key(db: Connection, columns: list[str], copies: list[str]) -> list[str]:
    """The fewest leading columns that tell a table's rows apart: our tables begin with a key."""
    for length in range(1, len(columns)):
        key = ", ".join(columns[:length])
        repeats = (f"SELECT 1 FROM {copy} GROUP BY {key} HAVING count(*) > 1" for copy in copies)
        if not any(db.sql(f"{query} LIMIT 1").fetchall() for query in repeats):
            return columns[:length]
    return columns
