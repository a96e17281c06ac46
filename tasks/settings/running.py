"""The settings that say when a night runs and where its series are fitted."""

from calendar import monthrange
from datetime import date, datetime
from typing import Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)
from tzlocal import get_localzone_name

from regimewatch.tasks.settings.base import BaseSettings, folder_of
from regimewatch.tasks.settings.file import resolve


def _local_zone() -> ZoneInfo:
    """Prefect needs a zone's name, which a container or a TZ such as JST-9 may not give."""
    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except (KeyError, ValueError):
        return ZoneInfo("UTC")


def _spelled_out(cron: str) -> tuple[str, bool]:
    parsed = CronSim(cron, datetime.now())
    weekdays = {day % 7 for day in parsed.weekdays if isinstance(day, int)}
    nth = sorted((day[0] % 7, day[1]) for day in parsed.weekdays if isinstance(day, tuple))
    any_day = not parsed.day_and and (len(weekdays) == 7 or parsed.days >= set(range(1, 32)))
    no_date = min(parsed.days) > max(monthrange(2000, month)[1] for month in parsed.months)
    fields = [
        _listed(parsed.minutes, range(60)),
        _listed(parsed.hours, range(24)),
        "*" if any_day or no_date else _listed(parsed.days, range(1, 32)),
        _listed(parsed.months, range(1, 13)),
        "*" if any_day else _listed(weekdays, range(7)),
    ]
    if CronSim.LAST_WEEKDAY in parsed.days or (nth and (weekdays or cron.split()[2] != "*")):
        raise ValueError(
            "Prefect's scheduler has no LW, and takes weekdays such as 1#2 or 5L only by "
            "themselves, with * for the day."
        )
    if nth:
        fields[4] = ",".join(f"L{day}" if n == CronSim.LAST else f"{day}#{n}" for day, n in nth)
    return " ".join(fields), not parsed.day_and or "*" in (fields[2], fields[4])


def _listed(values: set[int], every: range) -> str:
    if values >= set(every):
        return "*"
    return ",".join("L" if value == CronSim.LAST else str(value) for value in sorted(values))


class Schedule(BaseSettings):
    """When `regimewatch serve` runs a night."""

    cron: str = "0 6 * * *"
    timezone: ZoneInfo = Field(default_factory=_local_zone)

    @field_validator("cron")
    @classmethod
    def _must_fire(cls, cron: str) -> str:
        try:
            fires = len(cron.split()) == 5 and next(CronSim(cron, datetime.now()), None)
        except CronSimError:
            fires = False
        if not fires:
            raise ValueError('write minute, hour, day, month and weekday, such as "0 6 * * *".')
        _spelled_out(cron)
        return cron

    def spelled_out(self) -> tuple[str, bool]:
        """The same times in lists of numbers, and whether a day needs only its date or its weekday.

        Cron parsers disagree on ranges, steps and days, so Prefect's gets nothing to interpret.
        """
        return _spelled_out(self.cron)

    def today(self) -> date:
        """The date in the schedule's time zone."""
        return datetime.now(self.timezone).date()

    def last_due(self, now: datetime) -> datetime:
        """The latest scheduled time before `now`."""
        return next(CronSim(self.cron, now.astimezone(self.timezone), reverse=True))


class Fitting(BaseSettings):
    """Where the series are fitted, and what happens when that place fails."""

    placement: Literal["process", "workers", "dask"] = "process"
    require_gpu: bool = False
    storage: str | None = None  # workers: a folder or an fsspec URL that both sides can write
    deployment: str = "regimewatch-fit/gpu"  # workers
    scheduler: str | None = None  # dask: its address
    batch_size: PositiveInt | None = None
    wait: PositiveFloat = 120  # seconds for a worker to appear
    timeout: PositiveFloat = 1800  # seconds for each try
    retries: NonNegativeInt = 1
    fallback: Literal["process", "none"] = "process"

    @field_validator("storage")
    @classmethod
    def _locate(cls, storage: str, info: ValidationInfo) -> str:
        if "://" not in storage:
            return str(resolve(folder_of(info), storage))
        if urlsplit(storage).password or urlsplit(storage).query:
            raise ValueError("Prefect records this URL. Give credentials in the environment.")
        return storage.rstrip("/")

    @model_validator(mode="after")
    def _check_placement(self) -> Self:
        if self.placement == "workers" and not self.storage:
            raise ValueError(
                "workers need `storage`: a folder or URL that they share with the run."
            )
        if self.placement == "dask" and not self.scheduler:
            raise ValueError('dask needs `scheduler`, an address such as "tcp://127.0.0.1:8786".')
        return self
