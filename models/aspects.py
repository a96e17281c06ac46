"""What moved at a change. Importing this loads no numerical library."""

from typing import Any, Literal, NamedTuple

# `pattern` is the weekly shape of traffic.
Aspect = Literal["level", "trend", "noise", "pattern", "correlation", "slope", "persistence"]

LEAST_CERTAINTY = 0.5  # of a change; a boundary under this only describes the data


class Move(NamedTuple):
    """What moved most at a change, with its figure on each side, in the data's units."""

    aspect: Aspect
    # A trend is the rise for each observation, and noise is a standard deviation.
    before: float
    after: float
    regressor: str | None = None  # whose slope, if there are several

    def columns(self) -> dict[str, Any]:
        """The fields under their names in the database."""
        return dict(zip(COLUMNS, self, strict=True))

    @classmethod
    def stored(cls, row: Any) -> "Move | None":
        """The move in a mapping with those columns. Release 0.1.0 stored none."""
        return cls(*(row[name] for name in COLUMNS)) if row["aspect"] else None


COLUMNS = ("aspect", "aspect_before", "aspect_after", "regressor")
