"""Ctrl-C, at any moment, without a crash."""

import _thread
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from types import FrameType

import typer

from regimewatch.cli.output import warn

_RETRY_SECONDS = 0.05


def interrupt(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, but not during an import: half-loaded, jaxlib aborts the process."""
    files = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
    if "<frozen importlib._bootstrap>" not in files:
        raise KeyboardInterrupt
    again = Timer(_RETRY_SECONDS, _thread.interrupt_main, [number])
    again.daemon = True
    again.start()


@contextmanager
def stopping_with(sentence: str) -> Iterator[None]:
    """Let Ctrl-C end in a sentence, though DuckDB and Prefect may turn it into other errors."""
    interrupted = False

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        interrupted = True
        interrupt(number, frame)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN if interrupted else previous)
        if interrupted:
            warn(sentence)
            raise typer.Exit(128 + signal.SIGINT)
