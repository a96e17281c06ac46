"""The settings file as plain values, for commands that must start without pydantic."""

import re
import tomllib
from pathlib import Path
from typing import Any

from regimewatch.tasks.errors import SettingsError

DEFAULT_DATABASE = "regimes.duckdb"

_QUOTED_OR_ODD_SPACE = re.compile(r"""("[^"\n]*"|'[^'\n]*')|\xa0""")


def read_table(path: Path) -> dict[str, Any]:
    """Parse the file."""
    try:
        return tomllib.loads(_with_plain_spacing(_text(path.read_bytes())))
    except FileNotFoundError:
        raise SettingsError(
            f"There is no settings file {path}. "
            "Write one with `regimewatch init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(
            f"{path} is not valid TOML: {error}. Text goes in straight quotes, and a path "
            "takes forward slashes."
        ) from None


def resolve(folder: Path, path: str | Path) -> Path:
    """Where a path in the settings points, given the folder that holds them."""
    return folder / Path(path).expanduser()


def database_path(path: Path) -> Path:
    """The database that the settings at `path` name."""
    return resolve(path.absolute().parent, str(read_table(path).get("database", DEFAULT_DATABASE)))


def _with_plain_spacing(text: str) -> str:
    """TOML forbids the no-break spaces of text copied from a web page, and bare returns."""
    return _QUOTED_OR_ODD_SPACE.sub(lambda found: found[1] or " ", re.sub(r"\r\n?", "\n", text))


def _text(data: bytes) -> str:
    if data.isascii():  # spares `sql` an import that takes as long as the rest of it
        return data.decode()
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
