"""What a user may say about a file. Importing this loads no numerical library."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from regimewatch.models.options import Period, option
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.reader.dimensions import SplitBy, Where, dimensions_of, filters_of

Decimal = Literal[".", ","]
Combine = Literal["sum", "mean", "last"]
Omitted = Literal["zero", "missing"]

_CHOICES = {"decimal": Decimal, "period": Period, "combine": Combine, "omitted": Omitted}


@dataclass(frozen=True)
class ReadOptions:
    """The options that settings, the command line and `read_series` share."""

    column: str | tuple[str, ...] | None = option("The column to read. Repeat to sum.", "NAME")
    columns: str | tuple[str, ...] | None = option("Fit each of these, or all with '*'.", "NAME")
    split_by: SplitBy = option("Fit each value of this column. May be repeated.", "NAME")
    where: Where = option("Read only such rows. May be repeated.", "NAME=VALUE")
    date_column: str | None = option("The column of dates.", "NAME")
    table: str | None = option("The sheet, zipped file or JSON key.", "NAME")
    day_first: bool | None = option("How to read 03/04/2025.")
    decimal: Decimal | None = option("The decimal mark.")
    year: int | None = option("The first date's year, if dates lack one.", "YYYY")
    start_date: date | None = option("The first row's date, if rows have none.", "DATE")
    period: Period | None = option("What an undated row covers.")
    combine: Combine | None = option("For rows that share a date.")
    omitted: Omitted | None = option("What a day without a row means.")
    encoding: str | None = option("The text encoding, such as cp1252.", "NAME")

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The columns that split the rows."""
        return dimensions_of(self.split_by)

    @property
    def label_columns(self) -> tuple[str, ...]:
        """The columns that split or filter the rows."""
        return (*self.dimensions, *filters_of(self.where))

    def __post_init__(self) -> None:
        filters_of(self.where)
        for name in ("column", "columns", "split_by"):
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
