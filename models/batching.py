"""Runs many series through the engine: padded to a few sizes, and stacked where that is faster."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array

from regimewatch.models import device
from regimewatch.models.engine.inference import infer
from regimewatch.models.engine.problem import Layout, Posterior, Problem, Rows, Rules
from regimewatch.models.job import Floats
from regimewatch.models.programs import program
from regimewatch.models.regimes.model import Inputs, Model, Statistics

# The nodes and the band that a series is tried with, until they are enough.
RESOLUTIONS = (
    *((nodes, nodes) for nodes in (80, 192, 512, 1024)),
    *((2048, band) for band in (128, 512, 2048)),
    *((4096, band) for band in (128, 512, 2048)),
    *((16_384, band) for band in (128, 512)),
)
MOST_NODES = RESOLUTIONS[-1][0]
SMALLEST_SIZE = 128
ACCELERATOR_CELLS = 2**28  # series times padded length times nodes, in one launch
MOST_IN_A_LAUNCH = 2048


class Query(NamedTuple):
    """One posterior to compute."""

    model: Model
    inputs: Inputs
    min_length: int | None = None
    blocks: int | None = None
    breaks: Sequence[int] | None = None
    resolution: tuple[int, int] = RESOLUTIONS[0]
    hint: Floats | float = 1.0  # the change probability at the last resolution


class Answer(NamedTuple):
    """The posterior as NumPy arrays, with what the model kept for its description."""

    posterior: Posterior
    extras: Any


class _Shape(NamedTuple):
    model: Model
    flavour: Hashable
    size: int
    layout: Layout


def answer(queries: Sequence[Query]) -> list[Answer]:
    """Compute each posterior, again at a finer resolution for those that turn out to need it."""
    groups = defaultdict(list)
    for number, query in enumerate(queries):
        groups[_shape(query)].append(number)
    answers: dict[int, Answer] = {}
    for shape, numbers in groups.items():
        answers.update(zip(numbers, _run(shape, [queries[n] for n in numbers]), strict=True))

    again = {
        number: finer
        for number, query in enumerate(queries)
        if (finer := _finer(query, answers[number].posterior))
    }
    if again:
        answers.update(zip(again, answer(list(again.values())), strict=True))
    return [answers[number] for number in range(len(queries))]


def padded_size(length: int) -> int:
    """The next of 128, 256, 512, 768, 1024, 1536, 2048, ... that leaves room for the end."""
    power = max(SMALLEST_SIZE, 1 << length.bit_length())
    return power * 3 // 4 if power >= 1024 and length < power * 3 // 4 else power


def _finer(query: Query, posterior: Posterior) -> Query | None:
    """The query at the resolution to try next, if this one was too coarse and there is one."""
    nodes, band = posterior.pairs.shape
    # Fixed blocks only describe, and their dates do not depend on so fine a resolution.
    needed = 0.0 if query.blocks else 1.1 * float(posterior.nodes_needed)
    if needed <= nodes and not posterior.band_full:
        return None
    if not posterior.band_full:
        # Far too few nodes overstate the need, since every boundary then looks like a change.
        nodes, band = min(int(needed) + 1, 32 * nodes, MOST_NODES), 0
    for resolution in RESOLUTIONS:
        if resolution > query.resolution and resolution[0] >= nodes and resolution[1] > band:
            return query._replace(resolution=resolution, hint=np.asarray(posterior.probability))
    return None


def _shape(query: Query) -> _Shape:
    size = padded_size(max(len(query.inputs.y), query.inputs.span))
    layers = max(8, 1 << (query.blocks - 1).bit_length()) if query.blocks else 0
    nodes, band = (max(count, 8 * layers) for count in query.resolution)
    if max(band, SMALLEST_SIZE) >= size:  # every boundary is a node
        nodes = band = size
    nodes = min(nodes, -(-size // band) * band)
    return _Shape(query.model, query.inputs.flavour, size, Layout(nodes, band, layers))


def launch_width(shape: _Shape, count: int) -> int:
    """Series in one launch. One fills a CPU core's caches, and a GPU takes thousands."""
    if device.current().platform == "cpu":
        return 1
    cells = shape.size * shape.layout.nodes * max(shape.layout.layers, 1)
    wanted = next((width for width in (1, 16, 256) if width >= count), MOST_IN_A_LAUNCH)
    return min(wanted, max(ACCELERATOR_CELLS // cells, 1))


def _run(shape: _Shape, queries: Sequence[Query]) -> Iterator[Answer]:
    """Launch from several threads: for the CPU's cores, or to fill a GPU while the host works."""
    target, width = device.current(), launch_width(shape, len(queries))
    chunks = [queries[first : first + width] for first in range(0, len(queries), width)]

    def launch(chunk: Sequence[Query]) -> list[Answer]:
        with jax.enable_x64(True), jax.default_device(target):
            stacked = jax.tree.map(np.asarray, compute(shape, *_stack(shape, chunk, width)))
        if width == 1:
            return [stacked]
        leaves, structure = jax.tree.flatten(stacked)
        rows = islice(zip(*leaves, strict=True), len(chunk))
        return [jax.tree.unflatten(structure, own) for own in rows]

    yield from launch(chunks[0])  # alone, since it may have to compile
    if len(chunks) > 1:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) if width == 1 else 2) as pool:
            yield from chain.from_iterable(pool.map(launch, chunks[1:]))


def _stack(shape: _Shape, queries: Sequence[Query], width: int) -> tuple[Any, ...]:
    """Padded arrays for `width` series. Spare places repeat the first."""
    series = np.full((width, 2, shape.size), np.nan)
    allowed = np.zeros((width, shape.size), dtype=bool)
    settings, hints = np.zeros((width, 5)), np.zeros((width, shape.size))
    for row, (_, inputs, min_length, blocks, breaks, _, hint) in enumerate(queries):
        length = len(inputs.y)
        series[row, 0, :length], series[row, 1, :length] = inputs.y, inputs.x
        shortest = min_length or min(inputs.min_length, length // (blocks or 1))
        last = min_length or min(inputs.min_last or shortest, shortest)
        starts = slice(shortest, max(length - last + 1, 0)) if breaks is None else list(breaks)
        allowed[row, starts] = True
        settings[row] = length, shortest, last, inputs.log_odds, blocks or 0
        hints[row] = hint
    arrays = series, allowed, settings, hints
    for stacked in arrays:
        stacked[len(queries) :] = stacked[0]
    return arrays if width > 1 else tuple(stacked[0] for stacked in arrays)


def compute(shape: _Shape, series: Any, allowed: Any, settings: Any, hint: Any) -> Answer:
    """Two programs, so that a finer resolution compiles only the second again."""
    model, flavour, _, layout = shape
    layout = layout._replace(wide=settings.ndim > 1)

    def statistics(series: Array) -> Statistics:
        return model.statistics(series[0], series[1], flavour)

    def solve(
        rows: Rows, favour: Array | None, allowed: Array, settings: Array, hint: Array
    ) -> Posterior:
        length, shortest, last, _, blocks = settings.astype(int)
        rules = Rules(length, allowed, shortest, last, settings[3], blocks)
        return infer(Problem(model.evidence, rows, rules, layout), favour, hint)

    def call(function: Callable[..., Any], depends_on: Hashable, *arguments: Any) -> Any:
        name = f"{model.__name__}.{function.__name__}{depends_on}"
        function = jax.vmap(function) if settings.ndim > 1 else function
        return program(name, function, *arguments)(*arguments)

    rows, extras, favour = call(statistics, flavour, series)
    return Answer(call(solve, layout, rows, favour, allowed, settings, hint), extras)
