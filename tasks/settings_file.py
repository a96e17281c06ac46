"""The settings file as plain values, for commands that must start without pydantic."""

import tomllib
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from regimewatch.tasks.errors import SettingsError

DEFAULT_DATABASE = "regimes.duckdb"

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # TOML's own, and what Windows' editors save
_ANY_TEXT = 1.0  # settings are full of signs, which in prose would betray a wrong encoding


def read_table(path: Path) -> dict[str, Any]:
    """Parse the file."""
    try:
        text = from_bytes(path.read_bytes(), threshold=_ANY_TEXT, cp_isolation=_ENCODINGS).best()
        if text is None:
            raise ValueError("it is not text in UTF-8")
        return tomllib.loads(str(text))
    except FileNotFoundError:
        raise SettingsError(
            f"There is no settings file {path}. "
            "Write one with `regimewatch init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None


def resolve(folder: Path, path: str | Path) -> Path:
    """Where a path in the settings points, given the folder that holds them."""
    return folder / Path(path).expanduser()


def database_path(path: Path) -> Path:
    """The database that the settings at `path` name."""
    return resolve(path.absolute().parent, str(read_table(path).get("database", DEFAULT_DATABASE)))
