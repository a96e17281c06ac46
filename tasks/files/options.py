"""What a user may say about a file. Importing this loads no numerical library."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from regimewatch.tasks.errors import SettingsError

Period = Literal["day", "week", "month", "quarter", "year"]
Decimal = Literal[".", ","]
Combine = Literal["sum", "mean", "last"]
Omitted = Literal["zero", "missing"]

_CHOICES = {"decimal": Decimal, "period": Period, "combine": Combine, "omitted": Omitted}


@dataclass(frozen=True)
class ReadOptions:
    """The options that settings, the command line and `read_series` share."""

    column: str | tuple[str, ...] | None = None
    columns: str | tuple[str, ...] | None = None
    split_by: str | None = None
    date_column: str | None = None
    table: str | None = None
    day_first: bool | None = None
    decimal: Decimal | None = None
    year: int | None = None
    start_date: date | None = None
    period: Period | None = None
    combine: Combine | None = None
    omitted: Omitted | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ("column", "columns"):
            names = getattr(self, name)
            if not (names is None or isinstance(names, str)):
                several = names if isinstance(names, Iterable) else [names]
                object.__setattr__(self, name, tuple(map(str, several)))
        if self.start_date is not None:
            object.__setattr__(self, "start_date", _day(self.start_date))
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *get_args(choices)):
                allowed = ", ".join(map(repr, get_args(choices)))
                raise SettingsError(f"{name} must be one of {allowed}, not {value!r}.")
        if self.columns and (self.column or self.split_by):
            raise SettingsError(
                "columns makes a series of each column, so it cannot go with column or split_by."
            )
        if self.year is not None and self.year not in range(1000, 3000):
            raise SettingsError(f"year must have four digits, such as 2025, not {self.year!r}.")
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
            except LookupError:
                raise SettingsError(
                    f"encoding {self.encoding!r} is unknown. Examples: utf-8, cp1252, shift_jis."
                ) from None


def _day(value: object) -> date:
    """From a date, a timestamp or ISO text."""
    try:
        return date.fromisoformat(str(value)[:10])
    except ValueError:
        raise SettingsError(f"start_date must be like 2025-01-31, not {value!r}.") from None
