"""Say which file an error is about."""

from collections.abc import Iterator
from contextlib import contextmanager

from regimewatch.tasks.errors import InputError


@contextmanager
def faults_of(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot open {error.filename}: {error.strerror}.") from None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
