"""A posterior to compute: the arrays that it needs, their sizes, and when those are too small."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from regimewatch.models.engine.problem import Layout, Posterior
from regimewatch.models.job import Floats
from regimewatch.models.model import Inputs, Model

UNBANDED = 1536  # the most nodes whose regimes all fit in one table
# The nodes and the band that a series is tried with, until they are enough.
RESOLUTIONS = (
    *((nodes, nodes) for nodes in (96, 192, 512, 1024, UNBANDED)),
    *((4096, band) for band in (256, 1024)),
    *((nodes, band) for nodes in (8192, 16_384) for band in (128, 1024)),
)
MOST_NODES = RESOLUTIONS[-1][0]
# For many changes whose dates are so vague that some regime is too long for any band.
LAST_RESORT = (4096, 4096)
# A vague date asks for a hundred nodes or more. Where more cost much or are not to be had, this
# many for each change will do: cells then widen, but each still carries its whole probability.
MAKE_DO = {(UNBANDED, UNBANDED): 24, RESOLUTIONS[-2]: 8, RESOLUTIONS[-1]: 8, LAST_RESORT: 4}
SMALLEST_SIZE = 128


class Shape(NamedTuple):
    """What queries must share to run through the same compiled programs."""

    model: Model
    flavour: Hashable
    size: int
    layout: Layout


class Query(NamedTuple):
    """One posterior to compute."""

    model: Model
    inputs: Inputs
    min_length: int | None = None
    blocks: int | None = None
    breaks: Sequence[int] | None = None
    resolution: tuple[int, int] = RESOLUTIONS[0]
    exhaustive: bool = False  # every boundary is a node, as in a short series; give it room
    once: bool = False  # its process fits one batch and ends, so that compiling is most of its time

    @property
    def shape(self) -> Shape:
        """The sizes of this query's arrays."""
        size = padded_size(max(len(self.inputs.y), self.inputs.span))
        layers = max(8, 1 << (self.blocks - 1).bit_length()) if self.blocks else 0
        nodes, band = (max(count, 8 * layers) for count in self.resolution)
        if max(band, SMALLEST_SIZE) >= size:
            nodes = band = size
        nodes = min(nodes, -(-size // band) * band)
        makes_do = 0 if layers else MAKE_DO.get((nodes, band), 0)
        layout = Layout(nodes, band, layers, makes_do=makes_do)
        return Shape(self.model, self.inputs.flavour, size, layout)

    def roomy(self) -> "Query":
        """With room for nearly any real series of its length. On a CPU, unused room is cheap."""
        size = self.shape.size
        nodes = max(
            min(3 * size // 4, 384), min(size // 2, UNBANDED if self.once or size > 8192 else 1024)
        )
        return (
            self if self.blocks else self._replace(resolution=max(self.resolution, (nodes, nodes)))
        )

    def padded_to(self, size: int) -> "Query":
        """The same, in longer arrays. Neither they nor its room change the posterior."""
        return self._replace(inputs=self.inputs._replace(span=size - 1)).roomy()

    def series(self, size: int) -> Floats:
        """`y` and `x`, padded with NaN."""
        given = np.vstack([self.inputs.y, self.inputs.x])
        series = np.full((len(given), size), np.nan)
        series[:, : given.shape[1]] = given
        return series

    def prior(self, size: int) -> tuple[Any, Floats]:
        """Where a regime may start, and the rest of `Rules`, in their order."""
        inputs, length = self.inputs, len(self.inputs.y)
        shortest = self.min_length or min(inputs.min_length, length // (self.blocks or 1))
        last = self.min_length or min(inputs.min_last or shortest, shortest)
        allowed = np.zeros(size, dtype=bool)
        anywhere = slice(shortest, max(length - last + 1, 0))
        allowed[anywhere if self.breaks is None else list(self.breaks)] = True
        exhaustive = self.exhaustive or size == SMALLEST_SIZE
        settings = length, shortest, last, inputs.log_odds, self.blocks or 0, exhaustive
        return allowed, np.array(settings, float)

    def finer(self, posterior: Posterior) -> "Query | None":
        """The query at the resolution to try next, if this one was too coarse and there is one."""
        nodes, band = posterior.pairs.shape
        needed = math.ceil(posterior.nodes_needed)
        if (needed <= nodes and not posterior.band_full) or self.resolution == LAST_RESORT:
            return None
        if not posterior.band_full:
            nodes, band = min(needed, MOST_NODES), 0
        for resolution in RESOLUTIONS:
            if resolution > self.resolution and resolution[0] >= nodes and resolution[1] > band:
                return self._replace(resolution=resolution)
        changes = np.sum(posterior.probability)
        if posterior.band_full and MAKE_DO[LAST_RESORT] * changes <= LAST_RESORT[0]:
            return self._replace(resolution=LAST_RESORT)
        return None


class Answer(NamedTuple):
    """The posterior as NumPy arrays, with what the model kept for its description."""

    posterior: Posterior
    extras: Any


def padded_size(length: int) -> int:
    """The next of 128, 256, 512, 768, 1024, 1536, 2048, ... that leaves room for the end.

    Each size is compiled anew. From 32,768 on that is worth it for every 8,192, or more.
    """
    power = max(SMALLEST_SIZE, 1 << length.bit_length())
    step = power if power < 1024 else max(min(power // 4, 8192), power // 16)
    return (length // step + 1) * step
