"""The `[calendar]` table of the settings."""

from typing import Any

from pydantic import field_validator

from regimewatch.models.options import Options
from regimewatch.models.regimes import checked
from regimewatch.tasks.settings.base import BaseSettings, FilePath


class Calendar(BaseSettings):
    """What every watch should know of the dates."""

    countries: tuple[str, ...] = ()  # whose public holidays, unless a watch names its own
    events: FilePath | None = None  # a table of date, name and perhaps end
    ranking_updates: bool = False  # whether to ask Google for those of its search

    @field_validator("countries", mode="before")
    @classmethod
    def _known(cls, value: Any) -> Any:
        return checked(Options(countries=value)).countries or ()
