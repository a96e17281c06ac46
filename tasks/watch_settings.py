"""A `[watch.NAME]` table of the settings."""

from dataclasses import fields
from datetime import date
from functools import cached_property
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from regimewatch.models.options import (
    PAIRED_MODELS,
    Basis,
    Errors,
    Kind,
    Method,
    ModelName,
    Options,
)
from regimewatch.tasks.alerts.settings import Thresholds

# Read from its text, so that "5" is five and `true` is not one.
Whole = Annotated[int, BeforeValidator(str)]


class WatchSettings(Thresholds):
    """What to fit, how, and which of its changes deserve an alert."""

    series: str
    against: str | None = None
    start: date | None = None
    end: date | None = None

    model: ModelName | None = Options.model
    basis: Basis = Options.basis
    kinds: tuple[Kind, Kind] | None = None
    errors: Errors = Options.errors
    blocks: Whole | None = Options.blocks
    breaks: tuple[StrictInt | date, ...] | None = None
    min_length: Whole | None = Options.min_length
    method: Method = Options.method
    sharpness: float | None = Field(default=Options.sharpness, allow_inf_nan=False)
    seed: Whole = Field(default=Options.seed, ge=0)

    @cached_property
    def options(self) -> Options:
        """The part that `detect` takes too."""
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    @model_validator(mode="after")
    def _agree(self) -> Self:
        model = self.options.model  # building the options checks them
        if model in PAIRED_MODELS and self.against is None:
            raise ValueError(f"the {model} model needs a second series. Name it with `against`.")
        if model not in (None, *PAIRED_MODELS) and self.against is not None:
            raise ValueError(f"the {model} model takes one series. Remove `against`.")
        if self.against == self.series:
            raise ValueError("`against` must name another series than `series`.")
        if self.start and self.end and self.start > self.end:
            raise ValueError(f"start ({self.start}) is after end ({self.end}).")
        return self
