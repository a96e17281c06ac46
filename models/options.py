"""What a caller may choose about a fit. Importing this loads no numerical library."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal, get_args

from regimewatch.models.errors import FitError

Basis = Literal["changes", "levels"]
Kind = Literal["price", "rate", "change"]
Errors = Literal["ar1", "independent"]
Method = Literal["exact", "nuts", "variational"]
Initial = Literal["conditional", "stationary"]  # an AR(1)'s first value
Period = Literal["day", "week", "month", "quarter", "year"]

MOST_BLOCKS = 64
MOST_REGRESSORS = 8


def option(help: str, metavar: str | None = None, default: Any = None) -> Any:
    """A dataclass field, with what the command line's help says of it."""
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True)
class Options:
    """The options of `detect` and `replay`. Each is also a flag, and a key of a watch."""

    model: str | None = option("By default it follows the data.")
    basis: Basis | None = option("By default changes for correlation, levels for regression.")
    kinds: tuple[Kind | None, ...] | None = option(
        "For each series: price (log returns), rate (differences) or change (as it is).",
        "KIND,KIND",
    )
    errors: Errors = option("Whether residuals may persist.", default="ar1")
    blocks: int | None = option("Fix the number of regimes.", "N")
    breaks: Sequence[Any] | None = option("Fix where regimes start: dates or rows.", "DATE,...")
    min_length: int | None = option("The fewest observations in a regime.", "N")
    countries: Sequence[str] | None = option("For traffic: whose public holidays.", "CODE,...")
    method: Method = option("nuts allows gradual changes.", default="exact")
    sharpness: float | None = option("For nuts: how sudden a change is.", "K")
    seed: int = option("For nuts: the random seed.", "N", default=0)

    def __post_init__(self) -> None:
        one_of("errors", self.errors, Errors)
        one_of("method", self.method, Method)
        if self.basis is not None:
            one_of("basis", self.basis, Basis)
        if self.kinds is not None:
            if isinstance(self.kinds, str) or not isinstance(self.kinds, Sequence):
                raise FitError('kinds takes one entry for each series, such as ("price", "rate").')
            for kind in filter(None, self.kinds):
                one_of("each of kinds", kind, Kind)
        for name in ("blocks", "min_length"):
            value = getattr(self, name)
            if value is not None and (not hasattr(value, "__index__") or value < 1):
                raise FitError(f"{name} must be a whole number of at least 1, not {value!r}.")
        if self.breaks is not None:
            if isinstance(self.breaks, str) or not isinstance(self.breaks, Iterable):
                raise FitError(f"breaks must be a list of dates or positions, not {self.breaks!r}.")
            object.__setattr__(self, "breaks", tuple(self.breaks))
        if self.countries is not None:
            object.__setattr__(self, "countries", _codes(self.countries))
        if self.sharpness is not None and not (self.method == "nuts" and 0 < self.sharpness < inf):
            raise FitError('sharpness must be above 0, and applies only to method="nuts".')
        if not hasattr(self.seed, "__index__") or self.seed < 0:
            raise FitError(f"seed must be a whole number of at least 0, not {self.seed!r}.")
        if self.method == "variational":
            if self.model not in (None, "poisson") or self.blocks not in (None, 2) or self.breaks:
                raise FitError(
                    'method="variational" finds one change in a Poisson rate. It needs '
                    'model="poisson", and takes no breaks and no blocks other than 2.'
                )
            object.__setattr__(self, "model", "poisson")
            object.__setattr__(self, "blocks", 2)


def _codes(given: Any) -> tuple[str, ...]:
    codes = given.split(",") if isinstance(given, str) else given
    if not isinstance(codes, Collection) or not all(isinstance(code, str) for code in codes):
        raise FitError(f'countries must be a list of codes, such as ["US"], not {given!r}.')
    return tuple(code.strip().upper() for code in codes)


def one_of(name: str, value: object, allowed: object) -> None:
    """Refuse a value that the `Literal` type `allowed` does not list."""
    if value not in get_args(allowed):
        raise FitError(f"{name} must be one of {', '.join(get_args(allowed))}, not {value!r}.")
