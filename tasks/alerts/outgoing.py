"""What every call to an owner's URL needs: its secrets filled in, kept out of logs, a deadline."""

import logging
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from pydantic import SecretStr

from regimewatch.tasks.errors import SettingsError

SILENCE = 10.0  # seconds that a server may stay silent
DEADLINE = 30.0  # seconds for a whole call, however its server behaves

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOGGERS_OF_URLS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")

T = TypeVar("T")


def reveal(url: SecretStr) -> str:
    """The URL with each `${NAME}` filled in. From here on, libraries that log URLs are silent."""
    for name in _LOGGERS_OF_URLS:
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    return _VARIABLE.sub(_lookup, url.get_secret_value()).strip()


def within_deadline(call: Callable[[], T]) -> T:
    """Run `call`, or raise TimeoutError."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    # An executor's threads are joined at exit, so a server that never finishes would hold the run.
    threading.Thread(target=run, daemon=True).start()
    return outcome.result(DEADLINE)


def _lookup(variable: re.Match[str]) -> str:
    value = os.environ.get(variable[1])
    if not value:
        raise SettingsError(f"the environment variable {variable[1]} is not set")
    return value
