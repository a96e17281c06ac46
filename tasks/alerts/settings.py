"""The parts of the settings that concern alerts."""

from typing import Literal

from pydantic import Field, SecretStr

from regimewatch.tasks.section import Section


class Thresholds(Section):
    """Which of a watch's changes its owner wants to hear about."""

    direction: Literal["both", "up", "down"] = "both"
    # For counts, a share of the earlier level. For other models, in the estimate's units.
    min_size: float = Field(default=0, ge=0, allow_inf_nan=False)
    min_probability: float | None = Field(default=None, gt=0, lt=1)


class Destination(Section):
    """Where messages go: an Apprise URL, in which `${NAME}` stands for an environment variable."""

    url: SecretStr
