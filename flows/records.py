"""What our own Prefect server keeps on disk: private, bounded, and apart from the user's own."""

import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from prefect.settings import get_current_settings

KEPT_RUNS = 100
_UNUSED_SECONDS = 30 * 86_400

# Each table that grows with the runs, and the column that dates a row.
_GROWING = {
    "flow_run": "expected_start_time",  # its tasks and states go with it
    "log": "created",
    "artifact": "created",
    "events": "occurred",
    "event_resources": "occurred",
}


def home() -> Path:
    """A folder that only its owner can enter."""
    prefect = get_current_settings().home.absolute()
    try:
        prefect.mkdir(parents=True, exist_ok=True)
        # Under sudo, root may have a user's home, and must not lock that user out.
        is_guest = os.name == "posix" and prefect.stat().st_uid != os.geteuid()
        folder = prefect / (f"regimewatch-{os.geteuid()}" if is_guest else "regimewatch")
        folder.mkdir(0o700, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise OSError(
            f"Prefect's server must be able to write in {prefect}, which PREFECT_HOME can move: "
            f"{error.strerror}."
        ) from None
    return folder


def password_file() -> Path:
    """Holds `user:password`, as Prefect's pages ask for it. It is made on first use."""
    file = home() / "password"
    with FileLock(home() / "password.lock"):
        if not file.exists() or not file.read_text(encoding="utf-8").strip():
            with NamedTemporaryFile("w", dir=home(), delete=False) as draft:
                draft.write(f"admin:{secrets.token_urlsafe(24)}\n")
            Path(draft.name).replace(file)
    return file


def database() -> Path:
    """Each release of Prefect has its own, so none ever meets a schema that it does not know."""
    folder = home() / f"prefect-{version('prefect')}"
    folder.mkdir(exist_ok=True)
    return folder / "prefect.db"


def tidy() -> None:
    """Forget all but the latest runs, and the databases of releases that are no longer used."""
    file = database()
    file.parent.touch()
    for other in home().glob("prefect-*"):
        if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(other, ignore_errors=True)
    try:
        with suppress(sqlite3.OperationalError):  # it is busy, or has no tables yet
            _forget_old_runs(file)
    except sqlite3.DatabaseError:  # damaged, which must not stop the nights: they need none of it
        _remove(file)


@contextmanager
def starting() -> Iterator[None]:
    """Servers start one at a time, since the first makes the tables. If it dies, the next does."""
    file = database()
    with FileLock(file.with_name("start.lock")):
        if not (whole := file.with_name(f"{file.name}-whole")).exists():
            _remove(file)
        yield
        whole.touch()


def _remove(file: Path) -> None:
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink(missing_ok=True)


def _forget_old_runs(file: Path) -> None:
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        oldest_kept = db.execute(
            "SELECT expected_start_time FROM flow_run WHERE start_time IS NOT NULL "
            "ORDER BY 1 DESC LIMIT 1 OFFSET ?",
            [KEPT_RUNS - 1],
        ).fetchone()
        for table, column in _GROWING.items() if oldest_kept else ():
            db.execute(f"DELETE FROM {table} WHERE {column} < ?", oldest_kept)
