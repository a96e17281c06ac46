"""Runs many series through the engine: padded to a few sizes, and stacked where that is faster."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array

from regimewatch.models import device
from regimewatch.models.engine.inference import infer
from regimewatch.models.engine.problem import Layout, Posterior, Problem, Rules
from regimewatch.models.programs import program
from regimewatch.models.regimes.model import Inputs, Model

FEWEST_NODES = 64
BAND = 128
MOST_NODES = 16_384
ACCELERATOR_CELLS = 2**21  # series times padded length in one launch, at the fewest nodes


class Query(NamedTuple):
    """One posterior to compute."""

    model: Model
    inputs: Inputs
    min_length: int | None = None
    blocks: int | None = None
    breaks: Sequence[int] | None = None
    nodes: int = FEWEST_NODES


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
    """Compute each posterior, again with more nodes for those that turn out to need them."""
    groups = defaultdict(list)
    for number, query in enumerate(queries):
        groups[_shape(query)].append(number)
    answers: dict[int, Answer] = {}
    for shape, numbers in groups.items():
        answers.update(zip(numbers, _run(shape, [queries[n] for n in numbers]), strict=True))

    again = {}
    for number, query in enumerate(queries):
        needed = float(answers[number].posterior.nodes_needed)
        if needed > query.nodes and query.nodes < MOST_NODES:
            again[number] = query._replace(nodes=_more_nodes(needed))
    if again:
        answers.update(zip(again, answer(list(again.values())), strict=True))
    return [answers[number] for number in range(len(queries))]


def padded_size(length: int) -> int:
    """The next of 128, 256, 512, 768, 1024, 1536, 2048, ... that leaves room for the end."""
    power = max(128, 1 << length.bit_length())
    return power * 3 // 4 if power >= 1024 and length < power * 3 // 4 else power


def _more_nodes(needed: float) -> int:
    return next((nodes for nodes in (128, 256, 1024, 4096) if nodes >= needed), MOST_NODES)


def _shape(query: Query) -> _Shape:
    size = padded_size(max(len(query.inputs.y), query.inputs.span))
    layers = max(8, 1 << (query.blocks - 1).bit_length()) if query.blocks else 0
    # The shortest series take no longer with every boundary as a node.
    nodes = size + 1 if size == 128 else min(max(query.nodes, 4 * layers), size + 1)
    layout = Layout(nodes, nodes if nodes <= 2 * BAND + 1 else BAND, layers)
    return _Shape(query.model, query.inputs.flavour, size, layout)


def _run(shape: _Shape, queries: Sequence[Query]) -> Iterator[Answer]:
    """On a CPU, one series fills the caches, so each core takes its own. A GPU takes thousands."""
    target, width = device.current(), 1
    if target.platform != "cpu":
        fitting = max(ACCELERATOR_CELLS * FEWEST_NODES // (shape.size * shape.layout.nodes), 1)
        width = min(16 ** int(np.ceil(np.log2(len(queries)) / 4)), fitting)
    chunks = [queries[first : first + width] for first in range(0, len(queries), width)]
    name = repr((shape.model.__name__, *shape[1:]))
    with jax.enable_x64(True):
        solve = partial(_solve, shape)
        compiled = program(
            name, jax.vmap(solve) if width > 1 else solve, *_stack(shape, chunks[0], width)
        )

    def launch(chunk: Sequence[Query]) -> list[Answer]:
        with jax.enable_x64(True), jax.default_device(target):
            stacked: Answer = jax.tree.map(np.asarray, compiled(*_stack(shape, chunk, width)))
        if width == 1:
            return [stacked]
        leaves, structure = jax.tree.flatten(stacked)
        return [structure.unflatten(own) for own in list(zip(*leaves, strict=True))[: len(chunk)]]

    if len(chunks) == 1:
        yield from launch(chunks[0])
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) if width == 1 else 2) as pool:
        for answers in pool.map(launch, chunks):
            yield from answers


def _stack(shape: _Shape, queries: Sequence[Query], width: int) -> tuple[Any, ...]:
    """Padded arrays for `width` series. Spare places repeat the first."""
    series = np.full((width, 2, shape.size), np.nan)
    allowed = np.zeros((width, shape.size), dtype=bool)
    settings = np.zeros((width, 5))
    for row, (_, inputs, min_length, blocks, breaks, _) in enumerate(queries):
        length = len(inputs.y)
        series[row, 0, :length], series[row, 1, :length] = inputs.y, inputs.x
        shortest = min_length or min(inputs.min_length, length // (blocks or 1))
        last = min_length or min(inputs.min_last or shortest, shortest)
        allowed[row, slice(shortest, length - last + 1) if breaks is None else list(breaks)] = True
        settings[row] = length, shortest, last, inputs.log_odds, blocks or 0
    for stacked in (series, allowed, settings):
        stacked[len(queries) :] = stacked[0]
    return (series, allowed, settings) if width > 1 else (series[0], allowed[0], settings[0])


def _solve(shape: _Shape, series: Array, allowed: Array, settings: Array) -> Answer:
    length, shortest, last, _, blocks = settings.astype(int)
    rules = Rules(length, allowed, shortest, last, settings[3], blocks)
    rows, log_prior, extras = shape.model.statistics(series[0], series[1], shape.flavour)
    posterior = infer(Problem(shape.model.evidence, rows, rules, shape.layout), log_prior)
    return Answer(posterior, jax.tree.map(lambda extra: extra[posterior.variant % 100], extras))
