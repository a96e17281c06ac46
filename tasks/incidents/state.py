"""What the alerts remember from one night to the next."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date as Date
from datetime import datetime
from typing import Any, Literal

from regimewatch.models.aspects import Move
from regimewatch.models.causes.explaining import Cause
from regimewatch.models.incidents.course import size_interval
from regimewatch.models.options import Period
from regimewatch.models.traffic.scale import SHARE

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
    # Its life as an incident in traffic, from when it was confirmed.
    kind: Literal["change", "outage", "slide"] = "change"
    incident_id: str | None = None  # its own id, or that of the fall which it deepens
    start_date: Label | None = None  # `date` as it was then
    end_date: Label | None = None  # its last observation, once it has recovered
    eased_on: Date | None = None
    recovered_on: Date | None = None
    return_date: Label | None = None  # the first observation of either,
    return_level: float | None = None  # and the level then
    size_error: float | None = None  # the standard deviation of the log of after over before
    cycle_factor: float | None = None  # what its first days usually bring, over the average day
    last_year: float | None = None  # after over before, in the same weeks a year earlier
    holiday: str | None = None
    lost: float | None = None
    lost_low: float | None = None
    lost_high: float | None = None

    @property
    def deepens(self) -> bool:
        """Whether it is a later part of another incident."""
        return self.incident_id not in (None, self.changepoint_id)

    @property
    def sign(self) -> int:
        """1 for a rise, and -1 for a fall."""
        return 1 if self.level_after > self.level_before else -1

    @property
    def size(self) -> float:
        """The move as a share of the level before: -0.3 for a fall of 30%."""
        return (self.level_after - self.level_before) / max(self.level_before, 1e-9)

    @property
    def size_interval(self) -> tuple[float, float] | None:
        """The 90% interval of `size`, for an incident."""
        return None if self.size_error is None else size_interval(self.size, self.size_error)

    @property
    def moves_level(self) -> bool:
        """A new weekly pattern may leave the level as it was, with nothing to come back from."""
        return self.aspect != "pattern" or abs(self.size) >= SHARE

    @property
    def move(self) -> Move | None:
        """What moved most, and from what to what."""
        return Move.stored(vars(self))

    @property
    def direction(self) -> str:
        """Which way it moved: "up" or "down"."""
        return "up" if self.step > 0 else "down"

    @property
    def step(self) -> float:
        """How far what moved most did so. A weekly pattern is measured by its level."""
        move = self.move
        if move and move.aspect not in ("level", "pattern"):
            return move.after - move.before
        return self.level_after - self.level_before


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
    causes: dict[str, Sequence[Cause]] = field(default_factory=dict)  # by event
    # By incident: the dates and expected values behind the costs that were found tonight.
    expected: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    is_stored: bool = False  # as against replayed


def identifier(*parts: object) -> str:
    """A short id that depends only on its parts, so that a replay gives the night's own ids."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:12]
