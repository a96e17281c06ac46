import shutil
from datetime import date

import duckdb
import pytest

from regimewatch.storage import migrations
from regimewatch.storage.database import locked, reading, writing
from regimewatch.storage.errors import StorageError
from regimewatch.storage.runs import start_run

PUBLIC = {
    "regimes": "watch model start_date end_date is_current observations estimate estimate_low "
    "estimate_high",
    "regimes_as_of(DATE '2024-01-01')": "watch model start_date end_date is_current estimate",
    "changepoints": "changepoint_id watch date earliest latest probability before after status "
    "first_seen",
    "alerts": "watch kind changepoint_id destination status sent_at",
    "observations": "series date value",
    "runs": "run_id as_of status device version",
}


@pytest.fixture
def path(tmp_path):
    with locked(tmp_path / "regimes.duckdb", create=True) as store, store.transaction() as db:
        start_run(db, date(2024, 1, 1))
    return store.path


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    schema = shutil.copytree(migrations.SCHEMA, tmp_path / "schema")
    (schema / f"v{migrations.VERSION + 1}").mkdir()
    (schema / f"v{migrations.VERSION + 1}" / "10_more.sql").write_text(
        "-- It's new.\nCREATE TABLE more (\n    x INTEGER -- One; or two\n);\n"
    )
    monkeypatch.setattr(migrations, "SCHEMA", schema)
    monkeypatch.setattr(migrations, "VERSION", migrations.VERSION + 1)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_have_their_columns(path, name):
    with reading(path) as db:
        assert set(PUBLIC[name].split()) <= set(db.sql(f"FROM {name}").columns)


def test_every_table_view_and_column_has_a_comment(path):
    with reading(path) as db:
        bare = db.execute("""
            SELECT name FROM (
                SELECT table_name AS name, comment, internal FROM duckdb_tables()
                UNION ALL SELECT view_name, comment, internal FROM duckdb_views()
                UNION ALL SELECT table_name || '.' || column_name, comment, internal
                FROM duckdb_columns()
            ) WHERE NOT internal AND coalesce(comment, '') = ''
        """)
        assert bare.fetchall() == []


def test_a_newer_file_is_refused_untouched(path):
    with duckdb.connect(path) as db:
        db.execute("INSERT INTO schema_version VALUES (99, '2040-01-01')")
    before = path.read_bytes()
    for opening in (reading, writing):
        with pytest.raises(StorageError, match="newer Regimewatch"), opening(path):
            pass
    assert path.read_bytes() == before


def test_a_later_release_reads_the_file_as_it_is_and_migrates_it_on_writing(path, next_release):
    before = path.read_bytes()
    with reading(path) as db:
        assert db.execute("FROM more").fetchall() == []
    assert path.read_bytes() == before
    with writing(path):
        pass
    with duckdb.connect(path, read_only=True) as db:
        comment = db.execute("SELECT comment FROM duckdb_columns() WHERE table_name = 'more'")
        assert comment.fetchall() == [("One; or two",)]
        assert db.execute("SELECT count(*) FROM runs").fetchall() == [(1,)]
