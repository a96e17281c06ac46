"""Read the database, or change it in transactions that are published whole.

Each transaction starts from a fresh copy, which holds every night so far and whatever users have
made in the file.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from regimewatch.storage import clients, files, migrations
from regimewatch.storage.connection import Connection, connect, explained, is_in_use, logs_of
from regimewatch.storage.errors import StorageError
from regimewatch.storage.publishing import Draft, waiting_file

__all__ = ["Connection", "Store", "exists", "locked", "publish_waiting", "reading", "writing"]

_PUBLISHING_SECONDS = 30  # that a run waits for another command, which may be in `publish_waiting`


class Store:
    """The right to write one database. Get it from `locked`."""

    def __init__(self, named: Path) -> None:
        self.path = named.resolve()  # a swap would replace a link, not the file that it leads to
        self._named = named
        self._notices: list[str] = []

    @property
    def notices(self) -> list[str]:
        """What the user should hear about the file."""
        return [*dict.fromkeys(self._notices), *filter(None, [why_waiting(self.path)])]

    @contextmanager
    def transaction(self, *, publish: bool = True) -> Iterator[Connection]:
        """Yield a connection whose writes are all published on leaving, or none on an error."""
        what = f"Cannot update {self.path}, which is left as it was"
        with explained(what), files.workroom(self.path) as folder:
            clients.has_client_of_earlier_file(self.path)
            draft = Draft(self.path, folder)
            with connect(draft.file) as db:
                db.begin()
                yield db
                db.commit()
                db.execute("CHECKPOINT")  # closing does this too, but hides a full disk
            if publish:
                draft.publish(may_swap=not self._has_log_elsewhere())
                self._notices += draft.notices

    def _has_log_elsewhere(self) -> bool:
        """An older DuckDB keeps its log beside the link by which it opened the file."""
        by_link = self._named.is_symlink() and logs_of(self._named)[0].exists()
        return by_link or clients.has_client_of_earlier_file(self.path)


def exists(path: Path) -> bool:
    """Whether anything has been stored."""
    return path.exists() or waiting_file(path.resolve()).exists()


def why_waiting(path: Path) -> str | None:
    """A sentence for the user, if there are nights that other programs cannot see yet."""
    if not (waiting := waiting_file(path.resolve())).exists():
        return None
    return (
        f"A SQL client has had {path.name} open for writing, so the latest results wait in "
        f"{waiting.name}, where Regimewatch reads them. Once the client has closed the file, the "
        "next command publishes them together with the client's changes."
    )


@contextmanager
def locked(path: Path, *, create: bool = False) -> Iterator[Store]:
    """Become the database's only writer. The system frees the lock however the process ends."""
    if not create:
        _require(path)
    seconds = _PUBLISHING_SECONDS if why_waiting(path) else 0.2
    with _lock(path.resolve(), seconds, reentrant=True):
        yield Store(path)


@contextmanager
def _lock(path: Path, seconds: float, *, reentrant: bool) -> Iterator[None]:
    from filelock import FileLock, Timeout

    file = path.with_name(f"{path.name}.lock")
    lock = FileLock(file, is_singleton=reentrant)
    with explained(f"Cannot write in {path.parent}"):
        try:
            lock.acquire(seconds)
        except Timeout:
            raise StorageError(
                f"Another run is already writing {path}. Try again when it has finished."
            ) from None
    try:
        files.share(file, like=path)  # or a run as root would lock the owner out
        yield
    finally:
        lock.release()


@contextmanager
def writing(path: Path) -> Iterator[Connection]:
    """One transaction, outside a night."""
    with locked(path) as store, store.transaction() as db:
        yield db
    for notice in store.notices:
        logging.getLogger(__name__).warning(notice)


def publish_waiting(path: Path) -> None:
    """Publish the nights that wait, if their client has gone and no run is about to do it."""
    store = Store(path)
    with suppress(StorageError), explained(f"Cannot update {path}"):
        if waiting_file(store.path).exists() and not clients.has_writer(store.path):
            with _lock(store.path, 0, reentrant=False), store.transaction():
                pass


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A read-only connection, in this release's schema, that no writer blocks or waits for."""
    from tempfile import TemporaryDirectory

    _require(path)
    publish_waiting(path)
    path = path.resolve()
    with explained(f"Cannot read {path}"):
        clients.has_client_of_earlier_file(path)
        if not waiting_file(path).exists() and (db := _connect_unless_held(path)):
            with db:
                if migrations.stored_version(db, path) == migrations.VERSION:
                    yield db
                    return
        with (
            TemporaryDirectory(prefix="regimewatch-") as folder,
            connect(Draft(path, Path(folder)).file, read_only=True) as db,
        ):
            yield db


def _require(path: Path) -> None:
    if not exists(path):
        raise StorageError(f"There is no database at {path} yet. `regimewatch run` makes it.")


def _connect_unless_held(path: Path) -> Connection | None:
    try:
        return connect(path, read_only=True) if clients.has_data(path) else None
    except duckdb.Error as error:
        if is_in_use(error):
            return None
        raise
