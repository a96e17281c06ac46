"""Read the database, or change it in transactions that are published whole.

The published file is the only truth. Each transaction starts from a fresh copy of it, which
therefore holds every night so far and whatever users have made there.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from regimewatch.storage import clients, migrations, publishing
from regimewatch.storage.connection import Connection, connect, connect_unless_held, explained
from regimewatch.storage.errors import StorageError

__all__ = ["Connection", "Store", "locked", "reading", "writing"]


class Store:
    """The right to write one database. Get it from `locked`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notices: list[str] = []  # what the user should hear about the file
        self._copy = path.with_name(f"{path.name}.work")

    @contextmanager
    def transaction(self, *, publish: bool = True) -> Iterator[Connection]:
        """Yield a connection whose writes are all published on leaving, or none on an error."""
        with explained(f"Cannot update {self.path}, which is left as it was"):
            try:
                clients.tidy(self.path)
                copied = publishing.snapshot(self.path, self._copy)
                with connect(self._copy) as db:
                    db.begin()
                    migrations.migrate(db, self.path)
                    yield db
                    db.commit()
                    db.execute("CHECKPOINT")  # closing does this too, but hides a full disk
                if publish:
                    self._publish(copied)
            finally:
                publishing.remove(self._copy)

    def _publish(self, copied: publishing.Stamp) -> None:
        clients.tidy(self.path)
        if self.path.exists():
            changed = publishing.stamp(self.path) != copied
            if changed:
                self._refuse_to_lose_nights()
            if changed or clients.has_writer(self.path):
                kept = clients.keep_aside(self.path, has_news=changed)
                self.notices.append(
                    f"A SQL client had {self.path.name} open for writing. What it wrote during "
                    f"this run, or writes until it reconnects, is in {kept.name}. Connect "
                    "read-only to avoid such copies."
                )
        publishing.swap(self._copy, self.path)

    def _refuse_to_lose_nights(self) -> None:
        query = "SELECT run_id, started_at FROM runs"
        with _read_only_copy(self.path) as theirs, connect(self._copy) as ours:
            if set(theirs.sql(query).fetchall()) - set(ours.sql(query).fetchall()):
                raise StorageError(
                    f"{self.path} was replaced during this run by a file with other nights, "
                    "and was left as it is. Run again."
                )


@contextmanager
def locked(path: Path, *, create: bool = False) -> Iterator[Store]:
    """Become the database's only writer. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    if not create:
        _require(path)
    path = path.resolve()  # a swap would replace a link, not the file that it leads to
    # As a singleton, the thread that holds the lock can take it again.
    lock = FileLock(path.with_name(f"{path.name}.lock"), blocking=False, is_singleton=True)
    with explained(f"Cannot write in {path.parent}"):
        try:
            lock.acquire()
        except Timeout:
            raise StorageError(
                f"Another run is already writing {path}. Try again when it has finished."
            ) from None
    try:
        yield Store(path)
    finally:
        lock.release()


@contextmanager
def writing(path: Path) -> Iterator[Connection]:
    """One transaction, outside a night."""
    with locked(path) as store, store.transaction() as db:
        yield db
    for notice in store.notices:
        logging.getLogger(__name__).warning(notice)


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A read-only connection, in this release's schema, that no writer blocks or waits for."""
    _require(path)
    with explained(f"Cannot read {path}"):
        if not clients.has_stray_log(path) and (db := connect_unless_held(path)):
            with db:
                if migrations.stored_version(db, path) == migrations.VERSION:
                    yield db
                    return
        with _read_only_copy(path) as db:
            yield db


def _require(path: Path) -> None:
    if not path.exists():
        raise StorageError(f"There is no database at {path} yet. `regimewatch run` makes it.")


@contextmanager
def _read_only_copy(path: Path) -> Iterator[Connection]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="regimewatch-") as folder:
        copy = Path(folder, path.name)
        publishing.snapshot(path, copy)
        with connect(copy) as db:
            migrations.migrate(db, path)
        with connect(copy, read_only=True) as db:
            yield db
