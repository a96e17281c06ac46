"""Read and check regimewatch.toml."""

from pathlib import Path
from typing import Any, Self

from pydantic import (
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from regimewatch.models.regimes import model_for
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.reader.dimensions import definition_of
from regimewatch.tasks.settings.alerts import Destination, ReportUrl, WeeklyOn
from regimewatch.tasks.settings.base import BaseSettings, FilePath, nearest
from regimewatch.tasks.settings.calendar import Calendar
from regimewatch.tasks.settings.file import DEFAULT_DATABASE, read_table
from regimewatch.tasks.settings.running import Fitting, Schedule
from regimewatch.tasks.settings.watches import WatchSettings
from regimewatch.tasks.sources import Sources

# For pydantic's error types, where its own words would puzzle someone who is editing TOML.
_PLAIN_WORDS = {
    "missing": "is missing.",
    "model_type": "must be a table, with a name of its own and keys below it.",
    "dict_type": "must be a table, such as [series.NAME] or [watch.NAME].",
    "int_parsing": "must be a whole number.",
    "tuple_type": "must be a list in square brackets.",
    "path_type": "must be a path in quotes.",
    "string_type": "must be text in quotes.",
    "date_type": "must be a date, such as 2024-03-01.",
    "date_from_datetime_parsing": "must be a date, such as 2024-03-01.",
    "date_from_datetime_inexact": "must be a date, such as 2024-03-01.",
}


class Settings(BaseSettings):
    """The whole file."""

    database: FilePath = Field(default=Path(DEFAULT_DATABASE), validate_default=True)
    report: FilePath | None = None
    report_url: ReportUrl | None = None
    weekly: WeeklyOn | None = None
    simulated: bool = False
    heartbeat: SecretStr | None = None
    series: Sources = Field(default_factory=dict)
    calendar: Calendar = Calendar()
    watch: dict[str, WatchSettings] = Field(default_factory=dict)
    alerts: dict[str, Destination] = Field(default_factory=dict)
    schedule: Schedule = Schedule()
    fitting: Fitting = Fitting()

    @property
    def report_path(self) -> Path:
        """Where each night writes the report."""
        return self.report or self.database.with_suffix(".html")

    @field_validator("watch")
    @classmethod
    def _with_holidays(
        cls, watches: dict[str, WatchSettings], info: ValidationInfo
    ) -> dict[str, WatchSettings]:
        if not (countries := info.data.get("calendar", Calendar()).countries):
            return watches
        return {
            name: WatchSettings(**{"countries": countries} | watch.model_dump(exclude_unset=True))
            for name, watch in watches.items()
        }

    @model_validator(mode="after")
    def _check_paths(self) -> Self:
        if self.database.is_dir():
            raise ValueError(f"database must name a file, and {self.database} is a folder.")
        if self.report_path.suffix.lower() not in (".html", ".htm"):
            raise ValueError("report must name a file that ends in .html.")
        if self.report_path == self.database:
            raise ValueError("database and report name the same file.")
        return self

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for name, watch in self.watch.items():
            for series in (watch.series, *watch.others):
                if series not in self.series:
                    hint = nearest(series, self.series)
                    raise ValueError(f"watch.{name}: there is no [series.{series}]. {hint}")
            self._check_against(name, watch)
            if self.series[watch.series].fans_out or "" not in watch.apart():
                for other in self.watch:
                    if other.startswith(f"{name}/"):
                        raise ValueError(f"watch.{other}: the name belongs to a part of {name}.")
        return self

    def _check_against(self, name: str, watch: WatchSettings) -> None:
        def split(series: str) -> str:
            return definition_of(getattr(self.series[series], "split_by", None), None)

        is_ratio = watch.model and model_for(watch.options).is_ratio
        for other in watch.others:
            if is_ratio and split(other) != split(watch.series):
                raise ValueError(f"watch.{name}: the two series of a ratio need the same split_by.")
            if self.series[other].fans_out and not (is_ratio and split(other)):
                raise ValueError(f"watch.{name}: `against` must be one series, not many pages.")


def load_settings(path: Path) -> Settings:
    """The checked settings, with their paths made absolute. Raises SettingsError."""
    return checked_settings(read_table(path), path)


def checked_settings(table: dict[str, Any], path: Path) -> Settings:
    """The same for what a settings file at `path` holds, or would hold."""
    try:
        return Settings.model_validate(table, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise SettingsError("\n".join(f"{path}: {_explain(e)}" for e in error.errors())) from None


def _explain(error: ErrorDetails) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] in _PLAIN_WORDS:
        return f"{place} {_PLAIN_WORDS[error['type']]}"
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{place}: {cause}" if place else cause
