"""What a caller may choose about a fit. Importing this loads no numerical library."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, get_args

from regimewatch.models.errors import FitError

ModelName = Literal["counts", "poisson", "correlation", "regression", "level", "ar1"]
Basis = Literal["changes", "levels"]
Kind = Literal["price", "rate"]
Errors = Literal["ar1", "independent"]
Method = Literal["exact", "nuts", "variational"]
Initial = Literal["conditional", "stationary"]  # an AR(1)'s first value

MOST_BLOCKS = 64
PAIRED_MODELS = ("correlation", "regression")


@dataclass(frozen=True)
class Options:
    """The options that `detect`, `replay`, the command line and a watch share."""

    model: ModelName | None = None
    basis: Basis = "changes"
    kinds: tuple[Kind | None, Kind | None] | None = None
    errors: Errors = "ar1"
    blocks: int | None = None
    breaks: Sequence[Any] | None = None
    min_length: int | None = None
    method: Method = "exact"
    sharpness: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model is not None:
            one_of("model", self.model, ModelName)
        one_of("basis", self.basis, Basis)
        one_of("errors", self.errors, Errors)
        one_of("method", self.method, Method)
        if self.kinds is not None:
            if len(self.kinds) != 2:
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
        if self.sharpness is not None and not (self.method == "nuts" and 0 < self.sharpness < inf):
            raise FitError('sharpness must be above 0, and applies only to method="nuts".')
        if not hasattr(self.seed, "__index__") or self.seed < 0:
            raise FitError(f"seed must be a whole number of at least 0, not {self.seed!r}.")
        self._check_method()

    def _check_method(self) -> None:
        """An unset model passes: the check runs again once the data has settled it."""
        if self.method == "variational":
            if self.model not in (None, "poisson") or self.blocks not in (None, 2) or self.breaks:
                raise FitError(
                    'method="variational" finds one change in a Poisson rate. It needs '
                    'model="poisson", and takes no breaks and no blocks other than 2.'
                )
            object.__setattr__(self, "model", "poisson")
            object.__setattr__(self, "blocks", 2)
        on_changes = self.model == "correlation" and self.basis == "changes"
        if self.method == "nuts" and (on_changes or self.model in ("poisson", "level")):
            raise FitError(
                'method="nuts" applies to counts, regression, ar1 and correlation with '
                f'basis="levels", not to {self.model}{" of changes" if on_changes else ""}.'
            )
        if self.model == "ar1" and self.sharpness is not None:
            raise FitError("The ar1 model has no gradual transitions, so it takes no sharpness.")


def one_of(name: str, value: object, allowed: object) -> None:
    """Refuse a value that the `Literal` type `allowed` does not list."""
    if value not in get_args(allowed):
        raise FitError(f"{name} must be one of {', '.join(get_args(allowed))}, not {value!r}.")
