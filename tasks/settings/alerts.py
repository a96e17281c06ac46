"""The parts of the settings that concern alerts."""

from typing import Literal

from pydantic import Field, SecretStr, ValidationError

from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.base import BaseSettings


class Thresholds(BaseSettings):
    """Which of a watch's changes its owner wants to hear about."""

    direction: Literal["both", "up", "down"] = "both"
    # For counts, a share of the earlier level. For other models, in the estimate's units.
    min_size: float = Field(default=0, ge=0, allow_inf_nan=False)
    min_probability: float | None = Field(default=None, gt=0, lt=1)


class Destination(BaseSettings):
    """Where messages go: an Apprise URL, in which `${NAME}` stands for an environment variable."""

    url: SecretStr


def thresholds(**given: object) -> Thresholds:
    """Thresholds from a function's or a command's arguments."""
    try:
        return Thresholds.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise SettingsError(f"{error['loc'][0]}: {error['msg']}, not {error['input']!r}.") from None
