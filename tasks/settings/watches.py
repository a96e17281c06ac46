"""A `[watch.NAME]` table of the settings."""

from dataclasses import fields
from datetime import date
from functools import cached_property
from typing import Any, Self

from pydantic import StrictInt, field_validator, model_validator

from regimewatch.models.options import Options
from regimewatch.models.regimes import checked, model_for
from regimewatch.tasks.settings.alerts import Thresholds


class WatchSettings(Thresholds, Options):  # type: ignore[misc]  # mypy cannot see that it is frozen
    """What to fit, with which options, and which of its changes deserve an alert."""

    series: str
    against: str | tuple[str, ...] | None = None
    start: date | None = None
    end: date | None = None
    breaks: tuple[StrictInt | date, ...] | None = None  # narrower than in Python
    countries: str | tuple[str, ...] | None = None

    @cached_property
    def options(self) -> Options:
        """The part that `detect` takes too."""
        return checked(Options(**{each.name: getattr(self, each.name) for each in fields(Options)}))

    @property
    def others(self) -> tuple[str, ...]:
        """The series that `against` names."""
        return (self.against,) if isinstance(self.against, str) else self.against or ()

    def apart(self) -> dict[str, Self]:
        """One watch for each of a list, by the end of its name, unless they make one fit."""
        if not isinstance(self.against, tuple) or (self.model and model_for(self.options).several):
            return {"": self}
        return {f"/{name}": self.model_copy(update={"against": name}) for name in self.against}

    @field_validator("against", mode="before")
    @classmethod
    def _names(cls, value: Any) -> Any:
        names = value if isinstance(value, list | tuple) else [value]
        if value is not None and not (names and all(isinstance(name, str) for name in names)):
            raise ValueError("it should be a series' name in quotes, or a list of them.")
        if len(set(names)) < len(names):
            raise ValueError("it names a series twice.")
        return value

    @field_validator(*(each.name for each in fields(Options)), mode="before")
    @classmethod
    def _true_is_not_one(cls, value: Any) -> Any:
        return str(value) if isinstance(value, bool) else value

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if model := self.options.model:  # building the options checks them
            paired = model_for(self.options).paired
            if paired and self.against is None:
                raise ValueError(
                    f"the {model} model needs a second series. Name it with `against`."
                )
            if not paired and self.against is not None:
                raise ValueError(f"the {model} model takes one series. Remove `against`.")
        if self.series in self.others:
            raise ValueError("`against` must name another series than `series`.")
        if self.start and self.end and self.start > self.end:
            raise ValueError(f"start ({self.start}) is after end ({self.end}).")
        return self
