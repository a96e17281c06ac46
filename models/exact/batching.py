"""Runs many queries through the engine: stacked on a GPU, or one to a core on the CPU."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import jax
import numpy as np
from jax import Array

from regimewatch.models.engine.inference import infer
from regimewatch.models.engine.problem import Posterior, Problem, Rows, Rules
from regimewatch.models.exact.queries import Answer, Query, Shape
from regimewatch.models.model import Statistics
from regimewatch.models.runtime import device
from regimewatch.models.runtime.programs import ONE_CORE, program

FEWEST_IN_A_LAUNCH = 32  # the CPU is done with fewer before a GPU has started
WIDTHS = (256, 2048)  # each needs its own programs
MOST_CELLS = 2**28  # series times padded length times nodes, in one launch
SMALL_TABLE = 512  # nodes, up to which a second core is of no use to one series
MOST_THREADS = 8  # beyond which they only wait for Python

T = TypeVar("T")


def answer(queries: Sequence[Query]) -> Iterator[Answer]:
    """Each posterior in turn, at a resolution that is enough. Later ones are computed meanwhile."""
    finish = partial(_finish, device.host())
    begun = _stacked(queries)
    if len(begun) == 1:
        yield finish(begun[0])
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        yield from pool.map(finish, begun)


def launch_width(shape: Shape, count: int) -> int:
    """How many of `count` series to stack in one launch; 0 leaves them to the CPU."""
    room = MOST_CELLS // (shape.size * shape.layout.nodes * max(shape.layout.layers, 1))
    if device.current().platform == "cpu" or min(count, room) < FEWEST_IN_A_LAUNCH:
        return 0
    return min(room, next((width for width in WIDTHS if width >= count), WIDTHS[-1]))


def _finish(host: jax.Device, query: Query | Answer) -> Answer:
    """One series alone, which is as much as a core's caches hold."""
    if isinstance(query, Answer):
        return query
    shape = query.shape
    with jax.enable_x64(True), jax.default_device(host):
        statistics = _statistics(shape, query.series(shape.size))
        while True:
            posterior = _numpy(_posterior(query.shape, statistics, *query.prior(shape.size)))
            if not (finer := query.finer(posterior)):
                return Answer(posterior, _numpy(statistics.extras))
            query = finer


def _stacked(queries: Sequence[Query]) -> list[Query | Answer]:
    """Answer those that are worth a launch. The others come back as far as they have got."""
    groups = defaultdict(list)
    for number, query in enumerate(queries):
        groups[query.shape].append(number)
    states: dict[int, Query | Answer] = dict(enumerate(queries))
    again = {}
    for shape, numbers in groups.items():
        width = launch_width(shape, len(numbers))
        for first in range(0, len(numbers), width) if width else ():
            chunk = numbers[first : first + width]
            answers = _launch(shape, [queries[number] for number in chunk], width)
            for number, own in zip(chunk, answers, strict=False):
                states[number] = own
                if finer := queries[number].finer(own.posterior):
                    again[number] = finer
    if again:
        states.update(zip(again, _stacked(list(again.values())), strict=True))
    return list(states.values())


def _launch(shape: Shape, queries: Sequence[Query], width: int) -> Iterator[Answer]:
    """The answers of `width` series at once. Spare places repeat the first."""
    arrays = [(query.series(shape.size), *query.prior(shape.size)) for query in queries]
    series, *prior = map(np.stack, zip(*arrays, *arrays[:1] * (width - len(arrays)), strict=True))
    shape = shape._replace(layout=shape.layout._replace(wide=True))
    with jax.enable_x64(True):
        statistics = _statistics(shape, series)
        stacked = _numpy(Answer(_posterior(shape, statistics, *prior), statistics.extras))
    leaves, structure = jax.tree.flatten(stacked)
    return (jax.tree.unflatten(structure, own) for own in zip(*leaves, strict=True))


def _statistics(shape: Shape, series: Any) -> Statistics:
    """A program apart from the posterior's, so that a finer resolution compiles only that again."""

    def statistics(series: Array) -> Statistics:
        return shape.model.statistics(
            series[0], series[1] if len(series) == 2 else series[1:], shape.flavour
        )

    return _call(statistics, shape, shape.flavour, series)


def _posterior(shape: Shape, statistics: Statistics, *prior: Any) -> Posterior:
    def solve(
        rows: Rows, favour: Array | None, allowed: Array, settings: Array, hint: Array
    ) -> Posterior:
        length, shortest, last, _, blocks = settings.astype(int)
        rules = Rules(length, allowed, shortest, last, settings[3], blocks)
        return infer(Problem(shape.model.evidence, rows, rules, shape.layout), favour, hint)

    serial = {} if shape.layout.wide or shape.layout.nodes > SMALL_TABLE else ONE_CORE
    return _call(solve, shape, shape.layout, statistics.rows, statistics.favour, *prior, **serial)


def _call(
    function: Callable[..., T], shape: Shape, depends_on: Hashable, *arguments: Any, **options: Any
) -> T:
    name = f"{shape.model.statistics.__module__}.{function.__name__}{depends_on}"
    function = jax.vmap(function) if shape.layout.wide else function
    return program(name, function, *arguments, **options)(*arguments)


def _numpy(arrays: T) -> T:
    fetched: T = jax.tree.map(np.asarray, arrays)
    return fetched
