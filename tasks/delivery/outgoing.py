"""Calls to an owner's URL: its secrets filled in and kept out of logs, and a deadline."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import requests
from pydantic import SecretStr

from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.variables import filled_url

SILENCE = 10.0  # seconds that a server may stay silent
DEADLINE = 30.0  # seconds for a whole call, however its server behaves

_LOGGERS_OF_URLS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")

T = TypeVar("T")


def reveal(url: SecretStr) -> str:
    """The URL with each `${NAME}` filled in. From here on, libraries that log URLs are silent."""
    for name in _LOGGERS_OF_URLS:
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    return filled_url(url.get_secret_value())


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


def beat(url: SecretStr) -> str | None:
    """Tell a monitor that a night was stored. Returns a sentence, without the URL, on failure."""
    try:
        address = reveal(url)
        reply = within_deadline(lambda: requests.get(address, timeout=SILENCE))
    except SettingsError as error:
        cause = str(error)
    except ValueError:
        cause = "it is not an http:// or https:// URL"
    except OSError:
        cause = "it could not be reached, or did not answer in time"
    else:
        if reply.ok:
            return None
        cause = f"it answered with HTTP status {reply.status_code}"
    return f"The heartbeat failed: {cause}."
