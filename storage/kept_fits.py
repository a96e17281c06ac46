"""The file beside the database that keeps the last night's fits. Losing it only costs time."""

from contextlib import suppress
from pathlib import Path
from zlib import crc32

from regimewatch.storage.files import make_ready, workroom


def read(database: Path) -> bytes | None:
    """What was written, unless it is absent or damaged. Deleting the database starts afresh."""
    if not database.exists():
        return None
    try:
        stored = _file(database).read_bytes()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _checksum(stored[4:]) else None


def write(database: Path, content: bytes) -> None:
    """For the holder of the lock. It is open to the same people as the database."""
    file = _file(database)
    with suppress(OSError), workroom(file) as folder:
        draft = folder / file.name
        draft.write_bytes(_checksum(content) + content)
        make_ready(draft, like=database)
        draft.replace(file)


def _file(database: Path) -> Path:
    return database.with_name(f"{database.name}.fits")


def _checksum(content: bytes) -> bytes:
    return crc32(content).to_bytes(4)
