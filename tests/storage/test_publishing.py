import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from pathlib import Path

import duckdb
import pytest

from regimewatch.storage import files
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


def files_beside(path):
    return sorted(file.name.removeprefix(path.name) for file in path.parent.iterdir())


def read(path, query="SELECT count(*) FROM runs"):
    with reading(path) as db:
        return db.execute(query).fetchall()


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


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_nights_wait_for_a_client_that_writes_and_then_join_its_changes(path, ending):
    with Client(path) as client:
        client.ask("CREATE TABLE early AS SELECT 1")
        [notice] = add_run(path)
        assert "regimes.duckdb.waiting" in notice
        # So many rows go straight into the file, and the log only points to them.
        client.ask("CREATE TABLE late AS SELECT range AS n, md5(range::TEXT) FROM range(130000)")
        add_run(path)
        assert read(path, "SELECT count(*) FROM regimes.main.runs, early, late") == [(390_000,)]
        if ending == "kill":
            client.kill()
    whole = "SELECT count(DISTINCT COLUMNS(*)) FROM late"
    with duckdb.connect(path) as db:
        assert db.execute(whole).fetchall() == [(130_000, 130_000)]
    assert read(path) == ask(path) == [(3,)]
    assert ask(path, whole) == [(130_000, 130_000)]
    assert files_beside(path) == ["", ".lock"]


def test_a_write_during_the_night_is_published_with_it(path):
    with locked(path) as store, store.transaction() as db:
        start_run(db, DAY)
        with Client(path) as client:
            client.ask("CREATE SEQUENCE ids; CREATE TABLE mine (id INTEGER PRIMARY KEY)")
            client.ask("INSERT INTO mine VALUES (nextval('ids'))")
    assert not store.notices
    assert (ask(path), ask(path, "FROM mine")) == ([(2,)], [(1,)])
    assert files_beside(path) == ["", ".lock"]


def test_a_client_and_the_nights_may_change_the_same_rows(path):
    with writing(path) as db:
        db.execute("INSERT INTO problems VALUES (1, 'a', 'twice'), (1, 'a', 'twice'), (1, 'b', '')")
    with Client(path) as client:
        with writing(path) as db:
            db.execute("UPDATE runs SET status = 'failed'")
            db.execute("DELETE FROM problems WHERE subject = 'b'")
            db.execute("INSERT INTO problems VALUES (1, 'a', 'twice')")
        client.ask("ALTER TABLE runs ADD COLUMN remark VARCHAR")
        client.ask("UPDATE runs SET remark = 'mine', device = 'abacus'")
        client.ask("INSERT INTO problems VALUES (1, 'mine', '')")
        add_run(path)
    add_run(path)
    assert ask(path, "SELECT status, device, remark FROM runs ORDER BY run_id") == [
        ("failed", "abacus", "mine"),
        ("ok", None, None),
        ("ok", None, None),
    ]
    assert ask(path, "SELECT list(subject ORDER BY subject) FROM problems") == [
        (["a", "a", "a", "mine"],)
    ]


def test_a_client_in_this_process_is_treated_like_any_other(path):
    with duckdb.connect(path, read_only=True):
        assert not add_run(path)
    with duckdb.connect(path) as db:
        assert add_run(path)
        db.execute("CREATE TABLE mine AS SELECT 7")
    assert read(path, "SELECT count(*) FROM runs, mine") == ask(path) == [(3,)]


def test_a_client_that_never_pauses_does_not_stop_a_night(path):
    with duckdb.connect(path) as db, ThreadPoolExecutor() as other:
        db.execute("CREATE TABLE mine (n INTEGER)")
        night, rows = other.submit(add_run, path), 0
        while not night.done():
            db.execute("INSERT INTO mine VALUES (1)")
            rows += 1
        assert night.result()
    assert read(path, "SELECT count(*) FROM runs, mine") == [(2 * rows,)]


@pytest.mark.parametrize("moves", range(4))
def test_a_crash_between_any_two_renames_loses_nothing(path, moves, monkeypatch):
    real, left = files.move, iter(range(moves))

    def move(draft, target):
        if next(left, None) is None:
            raise SystemExit
        real(draft, target)

    with Client(path) as client:
        add_run(path)
        client.ask("INSERT INTO problems VALUES (1, 'mine', '')")
        with monkeypatch.context() as patch, suppress(SystemExit):
            patch.setattr(files, "move", move)
            add_run(path)
    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(files, "move", move)
        add_run(path)
    add_run(path)
    assert ask(path) == [([3, 4, 4, 5][moves],)]
    assert ask(path, "SELECT subject FROM problems") == [("mine",)]


def test_the_log_of_a_client_that_the_first_release_left_behind_goes_to_its_own_file(path):
    kept = path.with_name("regimes.kept-1.duckdb")
    with Client(path) as client:
        kept.hardlink_to(path)
        Path(shutil.copy(path, path.with_name("new"))).replace(path)
        path.with_name("regimes.duckdb.client").write_text('["regimes.kept-1.duckdb", null]')
        assert add_run(path)
        client.ask("DELETE FROM runs")
        client.kill()
    add_run(path)
    assert (ask(path), ask(kept)) == ([(3,)], [(0,)])
    assert ".client" not in files_beside(path)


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
