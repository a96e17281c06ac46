"""A fit as Python users meet it."""

from base64 import b64encode
from dataclasses import dataclass, fields
from html import escape
from typing import TYPE_CHECKING, Self

import pandas as pd

from regimewatch.models.exact.comparison import compare_blocks
from regimewatch.models.fit import Fit
from regimewatch.tasks.present.summary import regime_table, remarks, summarize
from regimewatch.tasks.present.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Result(Fit):
    """The regimes of one series, with the posterior behind them."""

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """The same fit, sharing its arrays."""
        return cls(**{field.name: getattr(fit, field.name) for field in fields(fit)})

    def summary(self) -> str:
        """How many regimes there are, and the latest change, in plain words."""
        return summarize(self)

    def compare_blocks(self, most: int | None = None) -> pd.DataFrame:
        """Log-likelihood, AIC, BIC and any R² of the exact fit with 1 to `most` blocks."""
        return compare_blocks(self, most)

    def plot(self, title: str | None = None) -> "Figure":
        """Draw the data, its regimes and the change probability in a new pyplot figure."""
        from matplotlib import pyplot

        from regimewatch.tasks.present.chart import draw

        return draw(pyplot.figure(), self, title)

    def __repr__(self) -> str:
        return f"<Result ({self.model}): {self.summary()}>"

    def _repr_html_(self) -> str:
        from regimewatch.tasks.present.chart import png

        columns, rows = regime_table(Timeline.of(self))
        image = b64encode(png(self)).decode()
        return "\n".join(
            [
                f"<p>{escape(self.summary())}</p>",
                f'<img alt="The data and its regimes" src="data:image/png;base64,{image}">',
                pd.DataFrame(rows, columns=columns).to_html(index=False, border=0),
                *(f"<p><small>{escape(note)}</small></p>" for note in remarks(self)),
            ]
        )
