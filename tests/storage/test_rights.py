"""Who may read and write the database and the report stays as it was."""

import os
from datetime import date

import pytest

from regimewatch.storage.database import locked, writing
from regimewatch.storage.files import replace_text
from regimewatch.storage.runs import start_run
from tests.support.clients import Client

OWNER = (65534, 65533) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def rights(path):
    stat = path.stat()
    return stat.st_uid, stat.st_gid, stat.st_mode & 0o777


def linked(file, mode):
    os.chown(file, *OWNER)
    file.chmod(mode)
    link = file.with_name("link")
    link.symlink_to(file.name)
    return link


@pytest.mark.parametrize(
    ("mode", "lock", "folder"),
    [(0o600, 0o600, 0o700), (0o644, 0o600, 0o700), (0o660, 0o660, 0o770)],
)
def test_the_database_and_its_copies(tmp_path, mode, lock, folder):
    path = tmp_path / "regimes.duckdb"
    with locked(path, create=True) as store, store.transaction():
        pass
    link = linked(path, mode)
    with Client(path), writing(link) as db:
        start_run(db, date(2024, 1, 1))
        assert rights(tmp_path / "regimes.duckdb.work") == (*OWNER, folder)  # as a kill leaves it
    for name in ("regimes.duckdb.waiting", "regimes.duckdb.base"):
        assert rights(tmp_path / name) == (*OWNER, mode)
    with writing(link):
        pass
    assert link.is_symlink()
    assert rights(path) == (*OWNER, mode)
    assert rights(tmp_path / "regimes.duckdb.lock") == (*OWNER, lock)


def test_the_report(tmp_path):
    report = tmp_path / "report.html"
    replace_text(report, "old")
    link = linked(report, 0o640)
    replace_text(link, "new")
    assert (link.is_symlink(), report.read_text(), rights(report)) == (True, "new", (*OWNER, 0o640))
    assert set(tmp_path.iterdir()) == {link, report}
