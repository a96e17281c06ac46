"""The settings that say when a night runs and where its series are fitted."""

from datetime import date, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import Field, NonNegativeInt, PositiveFloat, field_validator
from tzlocal import get_localzone

from regimewatch.tasks.section import Section


class Schedule(Section):
    """When `regimewatch serve` runs a night."""

    cron: str = "0 6 * * *"
    timezone: ZoneInfo = Field(default_factory=get_localzone)

    @field_validator("cron")
    @classmethod
    def _must_fire(cls, cron: str) -> str:
        try:
            fires = len(cron.split()) == 5 and next(CronSim(cron, datetime.now()), None)
        except CronSimError:
            fires = False
        if not fires:
            raise ValueError('write minute, hour, day, month and weekday, such as "0 6 * * *".')
        return cron

    def today(self) -> date:
        """The date in the schedule's time zone."""
        return datetime.now(self.timezone).date()

    def last_due(self, now: datetime) -> datetime:
        """The latest scheduled time before `now`."""
        return next(CronSim(self.cron, now.astimezone(self.timezone), reverse=True))


class Fitting(Section):
    """Where the series are fitted, and what happens when that place fails."""

    placement: Literal["process", "workers", "dask"] = "process"
    require_gpu: bool = False
    timeout: PositiveFloat = 1800  # seconds for each try
    retries: NonNegativeInt = 1
    fallback: Literal["process", "none"] = "process"
