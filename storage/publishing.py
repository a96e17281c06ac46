"""A private copy of the database, and how it takes the published file's place.

Between processes, DuckDB's readers and writers block each other. So a night never writes to the
file that users open: that is replaced whole, and a reader keeps the one that it has. While a client
has it open for writing, the copy waits beside it instead, with the base that it was made from.
"""

import shutil
import time
from pathlib import Path

from regimewatch.storage import clients, files, merging, migrations
from regimewatch.storage.connection import connect, logs_of
from regimewatch.storage.errors import StorageError

_PATIENCE = 30.0  # seconds to wait for a moment at which a client leaves the file alone
_ATTEMPTS = 3

_Stamp = tuple[int, int, int] | None  # a file's inode, size and time of change


def waiting_file(path: Path) -> Path:
    """The database with the nights that have not been published yet, if there are any."""
    return path.with_name(f"{path.name}.waiting")


def _base_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.base")


class Draft:
    """All that is known: the published file, what clients have logged, and the nights that wait."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.file = path, folder / path.name
        self.notices: list[str] = []
        self._base = folder / f"base-{path.name}"  # the published file, as `file` began
        self._earlier = folder / f"earlier-base-{path.name}", folder / f"earlier-{path.name}"
        waiting = _base_file(path), waiting_file(path)
        self._start(dict(zip(waiting, self._earlier, strict=True)))

    def publish(self, *, may_swap: bool = True) -> bool:
        """Make the closed draft the published file, or else the one that waits. Says which."""
        for _ in range(_ATTEMPTS if may_swap else 0):
            clients.recover(self.path)
            files.make_ready(self.file, like=self.path)
            with clients.keeping_writers_out(self.path) as is_free:
                if not is_free or any(log.exists() for log in logs_of(self.path)):
                    break
                if _stamps(self.path) == self._copied:
                    self._swap()
                    return True
            for file, earlier in zip((self._base, self.file), self._earlier, strict=True):
                file.replace(earlier).chmod(0o600)
            self._start({})
        self._wait()
        return False

    def _start(self, also: dict[Path, Path]) -> None:
        """Copy the published file, and carry over what an earlier draft had added."""
        self._copied = _snapshot(self.path, self._base, also)
        earlier_base, earlier = self._earlier
        is_missing = not self._base.exists()
        if is_missing or any(log.exists() for log in logs_of(self._base)):
            with connect(self._base) as db:
                db.execute("CHECKPOINT")
        if is_missing and earlier.exists():
            earlier.replace(self.file)
        else:
            shutil.copy(self._base, self.file)
        with connect(self.file) as db:
            db.begin()
            self.notices += migrations.migrate(db, self.path)
            db.commit()
            if earlier.exists():
                for file in self._earlier:
                    with connect(file) as other:
                        migrations.migrate(other, self.path)
                if not merging.carry_over(db, earlier_base, earlier):
                    raise self._replaced()
            db.execute("CHECKPOINT")
        for file in self._earlier:
            file.unlink(missing_ok=True)

    def _replaced(self) -> StorageError:
        waiting = waiting_file(self.path)
        remedy = f"To go on from it, remove {waiting}." if waiting.exists() else "Run again."
        return StorageError(
            f"{self.path} was replaced by a file with other nights, and was left as it is. {remedy}"
        )

    def _swap(self) -> None:
        draft = self.file
        if (waiting := waiting_file(self.path)).exists():  # it must go in the same instant
            files.move(draft, waiting)
            draft = waiting
        files.move(draft, self.path)
        _base_file(self.path).unlink(missing_ok=True)

    def _wait(self) -> None:
        moves = [(self._base, _base_file(self.path)), (self.file, waiting_file(self.path))]
        # A crash between the two may leave a base that is too old, which does no harm.
        for file, target in reversed(moves) if waiting_file(self.path).exists() else moves:
            files.make_ready(file, like=self.path)
            files.move(file, target)


def _stamp(file: Path) -> _Stamp:
    try:
        stat = file.stat()
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _stamps(path: Path) -> list[_Stamp]:
    """What changes whenever anyone writes to the database."""
    return [_stamp(file) for file in (*logs_of(path), path)]


def _snapshot(path: Path, copy: Path, also: dict[Path, Path]) -> list[_Stamp]:
    """Copy the database and its logs as a crash at one moment would have left them."""
    copies = dict(zip((*logs_of(path), path), (*logs_of(copy), copy), strict=True)) | also
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        before = [_stamp(file) for file in copies]
        for file, target in copies.items():
            _copy(file, target)
        log, *rest = map(_stamp, copies)
        if rest == before[1:] and _has_only_grown(before[0], log):
            return before[: len(copies) - len(also)]
        time.sleep(0.05)
    raise StorageError(f"A SQL client is writing to {path} without pause. Try again after it.")


def _has_only_grown(before: _Stamp, after: _Stamp) -> bool:
    if before is None or after is None:
        return before == after
    return before[0] == after[0] and before[1] <= after[1]


def _copy(file: Path, target: Path) -> None:
    """What is missing or empty has no copy."""
    target.unlink(missing_ok=True)
    try:
        if file.stat().st_size:
            target.touch(0o600)
            shutil.copyfile(file, target)
    except FileNotFoundError:
        target.unlink(missing_ok=True)
