"""What a night hands to the alerts."""

from dataclasses import dataclass, field
from typing import Literal

from regimewatch.models.fit import Fit
from regimewatch.tasks.alerts.settings import Thresholds

Trouble = Literal["stale", "failing"]


@dataclass(frozen=True)
class Watched:
    """One watch, or one page of a fanned-out watch, with tonight's fit."""

    name: str
    fit: Fit
    thresholds: Thresholds = field(default_factory=Thresholds)
    fingerprint: str = ""  # of the settings and version behind the fit; a new one sets a baseline
    site: str | None = None  # the watch that fanned out, if this is one of its pages


@dataclass(frozen=True)
class Health:
    """How one source fared tonight."""

    name: str
    trouble: Trouble | None
    detail: str = ""  # a sentence for the message, with no key or URL
