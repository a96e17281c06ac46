"""The schema's version, and the steps up to it.

schema/vN holds the SQL that turns version N - 1 into N. A released folder never changes. In those
files, the comment above a table or view, and the one after each column, go into the database.

DuckDB 1.0 cannot read a table with a list or map column that is empty in all of a row group's rows.
"""

import re
from pathlib import Path

from regimewatch.storage.connection import Connection
from regimewatch.storage.errors import StorageError

SCHEMA = Path(__file__).with_name("schema")
VERSION = 2

_CREATED = re.compile(r"^CREATE (?:OR REPLACE )?(TABLE|VIEW) (\w+)", re.MULTILINE)
_ABOVE = re.compile(r"^-- ?(.*)$", re.MULTILINE)
_AFTER = re.compile(r"^ *[^-\s].*? -- (.*)$", re.MULTILINE)


def stored_version(db: Connection, path: Path) -> int:
    """The file's schema version, 0 if it has none yet. A newer one than ours is refused."""
    if not db.sql("FROM duckdb_tables() WHERE table_name = 'schema_version'").fetchall():
        return 0
    [(version,)] = db.sql("SELECT coalesce(max(version), 0) FROM schema_version").fetchall()
    if version > VERSION:
        raise StorageError(
            f"{path} was written by a newer Regimewatch (schema version {version}; this one knows "
            f"{VERSION}), and was left untouched. Upgrade Regimewatch to use it."
        )
    return int(version)


def migrate(db: Connection, path: Path) -> None:
    """Bring the open copy of the database at `path` up to this release's schema."""
    for version in range(stored_version(db, path) + 1, VERSION + 1):
        for script in sorted((SCHEMA / f"v{version}").glob("*.sql")):
            for statement in db.extract_statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
                _store_comments(db, statement.query)
        db.execute(f"INSERT INTO schema_version VALUES ({version}, now() AT TIME ZONE 'UTC')")


def own_names() -> set[str]:
    """The tables and views that the schema makes, unlike those that users have added."""
    scripts = (script.read_text(encoding="utf-8") for script in SCHEMA.glob("*/*.sql"))
    return {name for script in scripts for _, name in _CREATED.findall(script)}


def _store_comments(db: Connection, statement: str) -> None:
    if not (created := _CREATED.search(statement)):
        return
    kind, name = created.groups()
    above = " ".join(_ABOVE.findall(statement[: created.start()]))
    db.execute(f"COMMENT ON {kind} {name} IS {_literal(above)}")
    for column, comment in zip(db.table(name).columns, _AFTER.findall(statement), strict=True):
        db.execute(f'COMMENT ON COLUMN {name}."{column}" IS {_literal(comment)}')


def _literal(text: str) -> str:
    # COMMENT takes no parameters.
    return "'" + text.replace("'", "''") + "'"
