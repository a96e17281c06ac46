"""The parts of the settings that concern alerts."""

from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError

from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.base import BaseSettings

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS = get_args(Weekday)


def _shareable(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("https", "http", "file") or not (parts.netloc or parts.path):
        raise ValueError("it should be an address that begins with https://, http:// or file://.")
    if "#" in url or len(url.split()) > 1:
        raise ValueError("it should have no # or space. Write a space as %20.")
    if parts.password:
        raise ValueError("it goes into every message, so it should hold no password.")
    return url.strip()


ReportUrl = Annotated[str, AfterValidator(_shareable)]
WeeklyOn = Annotated[Weekday, BeforeValidator(lambda day: str(day).lower())]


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
