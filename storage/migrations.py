"""The schema's version, and the steps up to it.

schema/vN holds the SQL that turns version N - 1 into N. A released folder never changes. In those
files, the comment above a table or view, and the one after each column, go into the database.

A table begins with the columns that identify a row. A column that holds a night is called `as_of`,
`first_seen` or `..._on`, and one that holds the clock's time `..._at`.

DuckDB 1.0 cannot read a table with a list or map column that is empty in all of a row group's rows.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from regimewatch.storage.connection import Connection, literal, quoted
from regimewatch.storage.errors import StorageError

SCHEMA = Path(__file__).with_name("schema")
VERSION = 2

_CREATED = re.compile(r"^CREATE (?:OR REPLACE )?(TABLE|VIEW) (\w+)", re.MULTILINE)
_ADDED = re.compile(r'^ALTER TABLE (\w+) ADD (?:COLUMN )?"?(\w+)', re.MULTILINE)
_ABOVE = re.compile(r"^-- ?(.*)$", re.MULTILINE)
_AFTER = re.compile(r"^ *[^-\s].*? -- (.*)$", re.MULTILINE)
_HERE = "database_name = current_database() AND schema_name = 'main'"


def stored_version(db: Connection, path: Path) -> int:
    """The file's schema version, 0 if it has none yet. A newer one than ours is refused."""
    if not db.sql(
        f"FROM duckdb_tables() WHERE table_name = 'schema_version' AND {_HERE}"
    ).fetchall():
        return 0
    [(version,)] = db.sql("SELECT coalesce(max(version), 0) FROM schema_version").fetchall()
    if version > VERSION:
        raise StorageError(
            f"{path} was written by a newer Regimewatch (schema version {version}; this one knows "
            f"{VERSION}), and was left untouched. Upgrade Regimewatch to use it."
        )
    return int(version)


def migrate(db: Connection, path: Path) -> list[str]:
    """Bring the open copy of the database at `path` up to this release's schema.

    Gives a sentence for each table or column of the user's that had to take another name.
    """
    notices: list[str] = []
    for version in range(stored_version(db, path) + 1, VERSION + 1):
        ours = own_names(before=version)
        for script in sorted((SCHEMA / f"v{version}").glob("*.sql")):
            for statement in db.extract_statements(script.read_text(encoding="utf-8")):
                if version > 1:  # before that, the file may be some other program's
                    notices += _make_way(db, statement.query, ours)
                db.execute(statement)
                _store_comments(db, statement.query)
                ours.update(name for _, name in _CREATED.findall(statement.query))
        db.execute(f"""
            INSERT INTO schema_version (version, applied_at)
            VALUES ({version}, now() AT TIME ZONE 'UTC')
        """)
    return notices


def own_names(before: int | None = None) -> set[str]:
    """The tables and views that the schema makes, unlike those that users have added."""
    folders = (SCHEMA / f"v{version}" for version in range(1, before or VERSION + 1))
    scripts = (file.read_text(encoding="utf-8") for each in folders for file in each.glob("*.sql"))
    return {name for script in scripts for _, name in _CREATED.findall(script)}


def own_tables(db: Connection) -> dict[str, dict[str, str]]:
    """The schema's tables, each with the types of its columns."""
    found = db.sql(f"""
        SELECT table_name, column_name, data_type FROM duckdb_columns()
        SEMI JOIN duckdb_tables() USING (table_oid) WHERE {_HERE} ORDER BY table_name, column_index
    """)
    ours = own_names()
    tables: dict[str, dict[str, str]] = {}
    for table, column, kind in found.fetchall():
        if table in ours:
            tables.setdefault(table, {})[column] = kind
    return tables


def _make_way(db: Connection, statement: str, ours: set[str]) -> Iterator[str]:
    """Rename what a user made under the name that this statement needs."""
    if (created := _CREATED.search(statement)) and created[2] not in ours:
        name = created[2]
        listed = db.sql(f"""
            SELECT lower(table_name), 'table' FROM duckdb_tables() WHERE {_HERE}
            UNION ALL SELECT lower(view_name), 'view' FROM duckdb_views() WHERE {_HERE}
        """)
        if name in (kinds := dict(listed.fetchall())):
            new = _unused(name, set(kinds))
            _rename(db, name, f"ALTER {kinds[name]} {name} RENAME", name, new)
            yield f"This release needs the name {name}, so your own {kinds[name]} is now {new}."
    elif added := _ADDED.search(statement):
        table, name = added.groups()
        if name in (taken := {column.lower() for column in db.table(table).columns}):
            new = _unused(name, taken)
            _rename(db, table, f'ALTER TABLE {table} RENAME COLUMN "{name}"', name, new)
            yield f"This release needs the name {table}.{name}, so your own column is now {new}."


def _rename(db: Connection, table: str, statement: str, old: str, new: str) -> None:
    """DuckDB renames nothing in a table that has an index, so those are made again."""
    query = f"SELECT index_name, sql FROM duckdb_indexes() WHERE lower(table_name) = ? AND {_HERE}"
    indexes = db.execute(query, [table]).fetchall()
    for name, _ in indexes:
        db.execute(f"DROP INDEX {quoted(name)}")
    db.execute(f"{statement} TO {new}")
    for _, sql in indexes:
        db.execute(re.sub(rf"(?i)\b{old}\b", new, sql))


def _unused(name: str, taken: set[str]) -> str:
    return next(new for n in count(1) if (new := "my_" * n + name) not in taken)


def _store_comments(db: Connection, statement: str) -> None:
    if not (created := _CREATED.search(statement)):
        return
    kind, name = created.groups()
    above = " ".join(_ABOVE.findall(statement[: created.start()]))
    db.execute(f"COMMENT ON {kind} {name} IS {literal(above)}")
    for column, comment in zip(db.table(name).columns, _AFTER.findall(statement), strict=True):
        db.execute(f'COMMENT ON COLUMN {name}."{column}" IS {literal(comment)}')
