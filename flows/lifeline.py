"""End the processes that `serve` starts when it ends, even if it is killed.

`serve` holds a lock, which the system frees however it ends. Its nights wait for that lock.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from filelock import FileLock

_VARIABLE = "REGIMEWATCH_LIFELINE"


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The flows that start meanwhile will not outlive this process."""
    file = folder / f"serve-{os.getpid()}.lock"
    try:
        with FileLock(file):
            os.environ[_VARIABLE] = str(file)
            yield
    finally:
        os.environ.pop(_VARIABLE, None)
        file.unlink(missing_ok=True)


def follow() -> None:
    """If `serve` started this process, end it as soon as `serve` has gone."""

    def wait(file: Path) -> None:
        with FileLock(file).acquire(poll_interval=0.5):
            file.unlink(missing_ok=True)
            os._exit(1)  # a night is safe to kill

    if file := os.environ.get(_VARIABLE):
        Thread(target=wait, args=[Path(file)], daemon=True).start()
