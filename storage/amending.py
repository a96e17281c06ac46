"""Corrections that reach into every table: a series' name, and nights under a wrong date."""

from datetime import date, timedelta

from regimewatch.storage.connection import Connection, quoted
from regimewatch.storage.migrations import own_tables

_SETTLING = timedelta(days=14)  # longer than any service takes


def sources_with_history(db: Connection) -> set[str]:
    """Those under whose name any value was ever stored."""
    return {name for (name,) in db.sql("SELECT DISTINCT source FROM series").fetchall()}


def sources_of_run_before(db: Connection, run_id: int) -> set[str]:
    """Those that the settings had then."""
    found = db.execute("SELECT source FROM source_outcomes WHERE run_id = ? - 1", [run_id])
    return {name for (name,) in found.fetchall()}


def rename_source(db: Connection, old: str, new: str) -> None:
    """Move all that is stored of a source, and of its pages, to a name that has no history."""
    db.execute("DELETE FROM troubles WHERE source = ?", [new])
    names = {"old": old, "new": new}
    tables = own_tables(db)
    for table in sorted(tables, key=lambda table: table == "series"):  # which the others look up
        for column in ("series", "against", "source"):
            if tables[table].get(column) == "VARCHAR":
                is_page = f"""
                    starts_with({column}, $old || '/')
                    AND {column} NOT IN (SELECT series FROM series WHERE source <> $old)
                """
                db.execute(
                    f"""
                    UPDATE {table} SET {column} = $new || {column}[length($old) + 1:]
                    WHERE {column} = $old OR ({"false" if column == "source" else is_page})
                    """,
                    names,
                )


def nights_after(db: Connection, day: date) -> tuple[date | None, date | None, date | None]:
    """The last night up to this day, the first after it, and the last date of anyone's data."""
    [found] = db.execute(
        """
        SELECT max(as_of) FILTER (as_of <= $day), min(as_of) FILTER (as_of > $day),
            (SELECT max(last_date) FROM source_outcomes)
        FROM runs
        """,
        {"day": day},
    ).fetchall()
    return found


def redate(db: Connection, night: date) -> None:
    """Bring what a clock that was ahead dated after this night back to it."""
    last_true, _, _ = nights_after(db, night)
    # That clock also had services asked for days that had not come, or had not settled.
    db.execute(
        "DELETE FROM observations WHERE date > ? AND series IN "
        "(SELECT series FROM series SEMI JOIN fetched_days USING (source))",
        [night],
    )
    db.execute("DELETE FROM fetched_days WHERE date > ?", [(last_true or night) - _SETTLING])
    [(started,)] = db.sql("SELECT now() AT TIME ZONE 'UTC'").fetchall()
    for table, columns in own_tables(db).items():
        for column, kind in columns.items():
            is_night = column in ("as_of", "first_seen") or column.endswith("_on")
            if (kind == "DATE" and is_night) or (kind == "TIMESTAMP" and column.endswith("_at")):
                name, latest = quoted(column), night if kind == "DATE" else started
                db.execute(f"UPDATE {table} SET {name} = $1 WHERE {name} > $1", [latest])
