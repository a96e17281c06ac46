"""What the alerts remember from one night to the next."""

import hashlib
from dataclasses import dataclass, field
from datetime import date as Date
from datetime import datetime
from typing import Any, Literal

from regimewatch.models.aspects import Move
from regimewatch.models.options import Period

Label = Any  # of an observation: a pandas Timestamp, or a row number in an undated replay
ChangeStatus = Literal["baseline", "provisional", "confirmed", "retracted"]


@dataclass
class Tracked:
    """One change, under the identity that it keeps from night to night."""

    changepoint_id: str
    watch: str
    site: str  # the watch itself, unless it is a page
    model: str
    status: ChangeStatus
    first_seen: Date
    # As last fitted.
    date: Label
    earliest: Label
    latest: Label
    prior_date: Label  # the observation before `earliest`: the change may lie in a gap after it
    probability: float
    before: float
    after: float
    level_before: float
    level_after: float
    # What has happened to it.
    missing_since: Label | None = None  # the last observation of the last fit that supported it
    confirmed_on: Date | None = None
    retracted_on: Date | None = None
    event_id: str | None = None  # shared by the changes that one announcement stands for
    covered_through: Label | None = None  # the last observation when it joined that event
    announced_on: Date | None = None
    followed_up_on: Date | None = None
    acknowledged_at: datetime | None = None
    # As last fitted too, unless that was by release 0.1.0.
    aspect: str | None = None
    aspect_before: float | None = None
    aspect_after: float | None = None
    regressor: str | None = None
    period: Period | None = None

    @property
    def move(self) -> Move | None:
        """What moved most, and from what to what."""
        return Move.stored(vars(self))

    @property
    def direction(self) -> str:
        """Which way the estimate moved: "up" or "down"."""
        return "up" if self.level_after > self.level_before else "down"


@dataclass(frozen=True)
class Seen:
    """The data and settings of a watch's last tracked fit."""

    fingerprint: str
    last_date: Label
    observations: int


@dataclass
class State:
    """Everything that the next night's decisions depend on."""

    changes: dict[str, list[Tracked]] = field(default_factory=dict)  # by watch
    seen: dict[str, Seen] = field(default_factory=dict)  # by watch
    troubles: dict[str, str] = field(default_factory=dict)  # by source, those reported


def identifier(*parts: object) -> str:
    """A short id that depends only on its parts, so that a replay gives the night's own ids."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:12]
