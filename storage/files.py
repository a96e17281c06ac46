"""Replace a file whole, and leave who may read and write it as it was."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def workroom(target: Path) -> Iterator[Path]:
    """A folder beside `target` for its drafts. Only those who may write `target` can enter."""
    folder = target.with_name(f"{target.name}.work")
    _remove(folder)  # left by a run that was killed
    folder.mkdir(0o700)
    try:
        share(folder, like=target)
        yield folder
    finally:
        _remove(folder)


def share(path: Path, like: Path) -> None:
    """Open a working file or folder to those who may write `like`, and to nobody else."""
    if like.exists():
        write = stat.S_IWUSR | _adopt_owner(path, like) & (stat.S_IWGRP | stat.S_IWOTH)
        with suppress(PermissionError):  # it is another's, or the file system has no modes
            path.chmod(write << 1 | write | (write >> 1 if path.is_dir() else 0))


def make_ready(draft: Path, like: Path) -> None:
    """Get a closed draft onto the disk, with the owner, group, mode and access list of `like`."""
    with draft.open("rb" if os.name == "posix" else "r+b") as file:
        os.fsync(file.fileno())
    if like.exists():
        mode = _adopt_owner(draft, like)
        with suppress(PermissionError):
            shutil.copystat(like, draft)
            os.utime(draft)
            draft.chmod(mode)


def move(draft: Path, target: Path) -> None:
    """After a crash or a power cut, `target` is the old file or the new."""
    draft.replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def replace_text(target: Path, text: str) -> None:
    """Write a text file whole or not at all. A link to it stays a link."""
    from tempfile import TemporaryDirectory

    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not `workroom`, which is for one writer at a time.
    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_text(text, encoding="utf-8")
        make_ready(draft, like=target)
        move(draft, target)


def _adopt_owner(path: Path, like: Path) -> int:
    """Take the owner and group of `like` where the system allows, and give the mode to match."""
    theirs = like.stat()
    if os.name == "posix":
        for owner in (theirs.st_uid, -1):  # only root may give a file away
            with suppress(OSError):
                os.chown(path, owner, theirs.st_gid, follow_symlinks=False)
                break
    mode = stat.S_IMODE(theirs.st_mode)
    if path.stat().st_gid == theirs.st_gid:
        return mode
    return mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # another group gains nothing


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
