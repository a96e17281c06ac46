import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import duckdb
import pytest

from regimewatch.storage.database import locked, reading, writing
from regimewatch.storage.errors import StorageError
from regimewatch.storage.runs import start_run
from tests.support.clients import Client

DAY = date(2024, 1, 1)


def add_run(path):
    with locked(path, create=True) as store, store.transaction() as db:
        start_run(db, DAY)
    return store.notices


def ask(path, query="SELECT count(*) FROM runs"):
    """As any client would, with none of our own care."""
    with duckdb.connect(path, read_only=True) as db:
        return db.execute(query).fetchall()


def kept_file(path):
    [kept] = path.parent.glob("regimes.kept-*.duckdb")
    return kept


@pytest.fixture
def path(tmp_path):
    add_run(tmp_path / "regimes.duckdb")
    return tmp_path / "regimes.duckdb"


def test_a_transaction_that_fails_leaves_the_file_as_it_was(path):
    before = path.read_bytes()
    with pytest.raises(ZeroDivisionError), writing(path) as db:
        start_run(db, DAY)
        raise ZeroDivisionError
    assert path.read_bytes() == before
    assert sorted(file.suffix for file in path.parent.iterdir()) == [".duckdb", ".lock"]


def test_a_reader_neither_blocks_a_night_nor_sees_half_of_one(path):
    with Client(path, read_only=True) as client:
        with locked(path) as store, store.transaction() as db:
            start_run(db, DAY)
            assert ask(path) == [(1,)]
        assert client.ask("SELECT count(*) FROM runs") == "[(1,)]"
    assert ask(path) == [(2,)]
    assert not store.notices


def test_what_a_user_made_stays_in_the_file(path):
    with Client(path) as client:
        client.ask("CREATE TABLE launches AS SELECT 'redesign' AS what")
        client.ask("CREATE VIEW mine AS FROM launches, runs")
        client.ask("CREATE MACRO twice(x) AS 2 * x")
    assert not add_run(path)
    assert ask(path, "SELECT what, twice(run_id) FROM mine") == [("redesign", 2), ("redesign", 4)]


def test_writes_of_a_client_that_crashed_are_recovered(path):
    with Client(path) as client:
        client.ask("CREATE TABLE mine AS SELECT 7")
        client.kill()
    add_run(path)
    assert ask(path, "FROM mine") == [(7,)]
    assert ask(path) == [(2,)]


def test_a_client_that_stays_open_for_writing_loses_nothing(path):
    with Client(path) as client:
        client.ask("CREATE TABLE early AS SELECT 1")
        [notice] = add_run(path)
        assert ask(path, "FROM early") == [(1,)]
        client.ask("CREATE TABLE late AS SELECT 2")
    assert kept_file(path).name in notice
    assert ask(kept_file(path), "FROM early, late") == [(1, 2)]
    assert ask(path) == [(2,)]


@pytest.mark.parametrize("ending", ["close", "crash", "stay"])
@pytest.mark.parametrize("write", ["CREATE TABLE late AS SELECT 2", "DELETE FROM runs"])
def test_the_log_of_a_client_on_an_earlier_night_never_reaches_a_later_one(path, ending, write):
    with Client(path) as client:
        add_run(path)
        client.ask(write)
        if ending == "close":
            client.ask("CHECKPOINT")
        if ending == "crash":
            client.kill()
        with reading(path) as db:
            assert db.execute("SELECT count(*) FROM runs").fetchall() == [(2,)]
        add_run(path)
        assert ask(path) == [(3,)]
    check = "FROM late" if "late" in write else "SELECT count(*) + 2 FROM runs"
    assert ask(kept_file(path), check) == [(2,)]


def test_no_copy_is_left_for_a_client_that_wrote_nothing(path):
    with Client(path):
        add_run(path)
        assert not add_run(path)
        assert kept_file(path)
    add_run(path)
    assert sorted(file.suffix for file in path.parent.iterdir()) == [".duckdb", ".lock"]


def test_a_write_during_the_night_is_kept_and_reported(path):
    with locked(path) as store, store.transaction() as db:
        start_run(db, DAY)
        with Client(path) as client:
            client.ask("CREATE TABLE mine AS SELECT 7")
    assert kept_file(path).name in store.notices[0]
    assert ask(kept_file(path), "FROM mine") == [(7,)]
    assert ask(path) == [(2,)]


def test_reading_works_while_a_client_has_the_file_open_for_writing(path):
    with Client(path) as client:
        client.ask("CREATE TABLE mine AS SELECT 7")
        with reading(path) as db:
            assert db.execute("FROM mine").fetchall() == [(7,)]


def test_a_second_writer_is_refused(path):
    with locked(path), ThreadPoolExecutor() as other:
        error = other.submit(add_run, path).exception()
    assert isinstance(error, StorageError)
    assert "Another run" in str(error)


def test_the_file_alone_is_a_whole_backup(path, tmp_path):
    restored = tmp_path / "elsewhere" / "regimes.duckdb"
    restored.parent.mkdir()
    shutil.copy(path, restored)
    restored.with_name("regimes.duckdb.work").write_text("left by a run that was killed")
    add_run(restored)
    assert ask(restored) == [(2,)]


def test_nothing_is_published_over_nights_that_it_lacks(path, tmp_path):
    longer = tmp_path / "longer.duckdb"
    shutil.copy(path, longer)
    add_run(longer)
    add_run(longer)
    with pytest.raises(StorageError, match="other nights"), writing(path) as db:
        start_run(db, DAY)
        longer.replace(path)
    assert ask(path) == [(3,)]


def test_a_link_to_the_database_stays_a_link_and_permissions_stay(path, tmp_path):
    link = tmp_path / "link.duckdb"
    link.symlink_to(path)
    path.chmod(0o600)
    add_run(link)
    assert link.is_symlink()
    assert ask(path) == [(2,)]
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("text", ["date,visits\n2024-01-01,3\n", "x" * 20_000])
def test_a_file_that_is_no_database_is_refused_untouched(tmp_path, text):
    path = tmp_path / "notes.csv"
    path.write_text(text)
    with pytest.raises(StorageError, match=r"notes\.csv"):
        add_run(path)
    assert path.read_text() == text
