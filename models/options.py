"""What a caller may choose about a fit. Importing this loads no numerical library."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from regimewatch.models.errors import FitError

ModelName = Literal["counts", "poisson", "correlation", "regression", "level", "ar1"]
Basis = Literal["changes", "levels"]
Kind = Literal["price", "rate"]
Errors = Literal["ar1", "independent"]
Method = Literal["exact", "nuts", "variational"]

PAIRED_MODELS = ("correlation", "regression")


@dataclass(frozen=True)
class Options:
    """The options that `detect`, `replay`, the command line and a watch share."""

    model: ModelName | None = None
    basis: Basis = "changes"
    kinds: tuple[Kind | None, Kind | None] | None = None
    errors: Errors = "ar1"
    blocks: int | None = None
    breaks: tuple[Any, ...] | None = None
    min_length: int | None = None
    method: Method = "exact"
    sharpness: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model is not None:
            _one_of("model", self.model, ModelName)
        _one_of("basis", self.basis, Basis)
        _one_of("errors", self.errors, Errors)
        _one_of("method", self.method, Method)
        if self.kinds is not None:
            if len(self.kinds) != 2:
                raise FitError('kinds takes one entry for each series, such as ("price", "rate").')
            for kind in filter(None, self.kinds):
                _one_of("each of kinds", kind, Kind)
        for name in ("blocks", "min_length"):
            value = getattr(self, name)
            if value is not None and (not hasattr(value, "__index__") or value < 1):
                raise FitError(f"{name} must be a whole number of at least 1, not {value!r}.")
        if self.breaks is not None:
            if isinstance(self.breaks, str) or not isinstance(self.breaks, Iterable):
                raise FitError(f"breaks must be a list of dates or positions, not {self.breaks!r}.")
            object.__setattr__(self, "breaks", tuple(self.breaks))
        if self.sharpness is not None and not (self.method == "nuts" and self.sharpness > 0):
            raise FitError('sharpness must be above 0, and applies only to method="nuts".')


def _one_of(name: str, value: object, allowed: object) -> None:
    if value not in get_args(allowed):
        raise FitError(f"{name} must be one of {', '.join(get_args(allowed))}, not {value!r}.")
