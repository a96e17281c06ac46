"""The base of every table in the settings."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from regimewatch.tasks.settings.file import resolve


class BaseSettings(BaseModel):
    """A table whose unknown keys are errors. Errors never quote a value: it may be a secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}. {nearest(key, known)}")
        return table


def nearest(name: str, known: Collection[str]) -> str:
    """A sentence that names the known word nearest to a wrong one, or else all of them."""
    if close := get_close_matches(name.lower(), known, n=1, cutoff=0.5):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."


def folder_of(info: ValidationInfo) -> Path:
    """The folder of the settings file that is being read."""
    return Path(info.context["folder"]) if info.context else Path.cwd()


def _from_settings_folder(path: Path, info: ValidationInfo) -> Path:
    return resolve(folder_of(info), path)


FilePath = Annotated[Path, AfterValidator(_from_settings_folder)]
