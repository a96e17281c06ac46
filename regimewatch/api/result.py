"""A fit as Python users meet it."""

from dataclasses import dataclass, fields
from typing import Self

from regimewatch.models.fit import Fit


@dataclass(frozen=True, repr=False, eq=False)
class Result(Fit):
    """The regimes of one series, with the posterior behind them."""

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """The same fit, sharing its arrays."""
        return cls(**{field.name: getattr(fit, field.name) for field in fields(fit)})

    def __repr__(self) -> str:
        return f"<Result: {self.model}, {len(self.boundaries) + 1} regimes>"
