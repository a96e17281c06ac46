"""Dump a used database of the current schema as the fixture that later releases must open.

Run it once for each new schema version, at its release: python -m tests.storage.freeze
"""

import tempfile
from pathlib import Path

import duckdb

from regimewatch.storage.migrations import VERSION
from tests.support.nights import BLOG, Project, visits

RELEASED = Path(__file__).with_name("released")
SETTINGS = BLOG + '[alerts.team]\nurl = "${FROZEN_ALERT_URL}"\n'
VISITS = visits((60, 1000), (40, 400))  # it falls on 2024-03-01


def use(folder):
    """A baseline, a revised value, and then an alert that is still owed."""
    project = Project(folder, SETTINGS)
    project.export(VISITS[:55])
    project.night("2024-02-25")
    later = VISITS[50:80].copy()
    later.iloc[2] += 1
    project.export(later, "blog/later.csv")
    project.night("2024-03-21")
    return project


def dump(database, scratch):
    with duckdb.connect(database) as db:
        db.execute("CREATE TABLE launches AS SELECT DATE '2024-03-01' AS date, 'paywall' AS what")
        db.execute(f"EXPORT DATABASE '{scratch}'")
        yield from filter(None, (scratch / "schema.sql").read_text().splitlines())
        tables = db.execute("SELECT table_name FROM duckdb_tables() ORDER BY 1").fetchall()
        for (table,) in tables:
            rows = db.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {table}").fetchall()
            if values := [f"({', '.join(map(_literal, row))})" for row in rows]:
                yield f"INSERT INTO {table} VALUES\n" + ",\n".join(values) + ";"


def _literal(text):
    return "NULL" if text is None else "'" + text.replace("'", "''") + "'"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        statements = dump(use(Path(name)).database, Path(name, "dump"))
        (RELEASED / f"v{VERSION}.sql").write_text("\n".join(statements) + "\n", encoding="utf-8")
