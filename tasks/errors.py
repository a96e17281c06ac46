"""Errors whose message is written for the user, and holds no key or URL."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file or a reply cannot be read. The message gives the place, the cause and the remedy."""


class MissingColumnError(InputError):
    """A file lacks a column that was asked for."""


class SettingsError(ValueError):
    """The settings, or a command's arguments, are wrong."""


@contextmanager
def faults_of(name: str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot open {error.filename}: {error.strerror}.") from None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
