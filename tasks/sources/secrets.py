"""Keys and passwords: where they come from, and how they are kept out of messages."""

import os
from collections.abc import Iterable
from pathlib import Path

from regimewatch.tasks.errors import InputError, SettingsError
from regimewatch.tasks.settings.variables import filled_url


def secret(key_file: Path | None, *variables: str) -> str:
    """A key from its file, or else from the first variable that is set. Empty if there is none."""
    if key_file is None:
        return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")
    try:
        return key_file.read_text("utf-8-sig", "replace").strip()
    except OSError as error:  # without the name, which may be the key itself
        raise InputError(f"The key_file cannot be read: {error.strerror}.") from None


def revealed(url: str) -> str:
    """The URL with each `${NAME}` filled in. A variable that is not set fails only its source."""
    try:
        return filled_url(url)
    except SettingsError as error:
        raise InputError(f"Its URL is incomplete: {error}.") from None


def without(secrets: Iterable[str], text: str) -> str:
    """Another program's words, short and fit to pass on."""
    for each in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(each, "***")
    return " ".join(text.split())[:400]
