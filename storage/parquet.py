"""Export the database as Parquet."""

from pathlib import Path
from urllib.parse import quote

from regimewatch.storage.connection import explained, quoted
from regimewatch.storage.database import reading
from regimewatch.storage.errors import StorageError
from regimewatch.storage.migrations import own_names

# Users' own views are left out, because they may read files that are no longer there.
_TABLES = """
    SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'
    UNION SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND view_name IN ?
    ORDER BY ALL
"""


def export_tables(path: Path, folder: Path, *, overwrite: bool) -> list[Path]:
    """Write one file for each table and view, all from the same night."""
    with reading(path) as db, explained(f"Cannot export to {folder}"):
        names = [name for (name,) in db.execute(_TABLES, [list(own_names())]).fetchall()]
        files = {name: folder / f"{quote(name, safe=' ')}.parquet" for name in names}
        if not overwrite and (taken := [file for file in files.values() if file.exists()]):
            raise StorageError(f"{taken[0]} exists. Choose another folder, or pass --overwrite.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            db.execute(f"COPY (FROM {quoted(name)}) TO ? (FORMAT parquet)", [str(file.absolute())])
    return list(files.values())
