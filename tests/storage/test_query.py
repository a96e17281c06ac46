from datetime import date

import pytest

from regimewatch.storage.database import locked
from regimewatch.storage.errors import StorageError
from regimewatch.storage.query import answer
from regimewatch.storage.runs import start_run

COPY = "with d as (copy runs to 'backup.duckdb') from d"
AS_TEXT = "'" + COPY.replace("'", "''") + "'"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")
    with locked(folder / "regimes.duckdb", create=True) as store, store.transaction() as db:
        start_run(db, date(2024, 1, 1))
    (folder / "backup.duckdb").write_text("precious")
    (folder / "ads.csv").write_text("run_id,copy\n1,Buy now\n")
    return folder


@pytest.fixture
def ask(folder, monkeypatch):
    def ask(query):
        with answer(folder / "regimes.duckdb", query) as (columns, rows):
            return columns, list(rows)

    monkeypatch.chdir(folder)
    return ask


@pytest.mark.parametrize(
    "query",
    [
        COPY,
        f"explain analyze {COPY}",
        "with é as (from runs), d as (/* é */ CoPy--\n runs to 'backup.duckdb') from d",
        "with d as (copy(from runs)to'backup.duckdb') pivot d on count",
        "from (with d as (copy runs to 'backup.duckdb') pivot d on count)",
        f"from json_execute_serialized_sql(json_serialize_sql({AS_TEXT}))",
        f'from main."JSON_execute_serialized_sql" /**/ (json_serialize_sql({AS_TEXT}))',
        f"from query({AS_TEXT})",
        "copy (pivot runs on status) to 'backup.duckdb'",
        "export database 'dump'",
        "explain (analyze) export database 'dump'",
        "select 1; export database 'dump'",
        "attach 'new.duckdb' (read_write)",
        "create table t as pivot runs on status",
        "with d as (delete from runs returning *) from d",
        "from enable_logging(storage = 'file', storage_path = 'log')",
        "from enable_profiling(format = 'json', save_location = 'profile.json')",
        "",
    ],
)
def test_no_query_writes(ask, folder, query):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(StorageError):
        ask(query)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("query", "columns", "rows"),
    [
        ("select copy from runs join 'ads.csv' using (run_id);", ["copy"], [("Buy now",)]),
        ("pivot (select status from runs) on status", ["ok"], [(1,)]),
        ("with r as (select status from runs) from (pivot r on status)", ["ok"], [(1,)]),
        ("-- note\n(select 'copy' as query)", ["query"], [("copy",)]),
        ("unpivot (select 1 as a) on a", ["name", "value"], [("a", 1)]),
    ],
)
def test_queries_are_answered(ask, query, columns, rows):
    assert ask(query) == (columns, rows)


@pytest.mark.parametrize("start", ["explain", "explain analyze", "describe", "summarize"])
def test_a_query_can_be_looked_into(ask, start):
    assert ask(f"{start} from runs")[1]
