"""The `[calendar]` table of the settings."""

from typing import Any

from pydantic import field_validator

from regimewatch.models.options import Options
from regimewatch.models.regimes import checked
from regimewatch.tasks.settings.base import BaseSettings


class Calendar(BaseSettings):
    """What every watch should know of the dates."""

    countries: tuple[str, ...] = ()  # whose public holidays, unless a watch names its own

    @field_validator("countries", mode="before")
    @classmethod
    def _known(cls, value: Any) -> Any:
        return checked(Options(countries=value)).countries or ()
