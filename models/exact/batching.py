"""Runs many queries through the engine: stacked on a GPU, or one to a core on the CPU."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar, cast

import jax
import numpy as np
from jax import Array

from regimewatch.models.engine.inference import infer
from regimewatch.models.engine.problem import Posterior, Rows, Rules
from regimewatch.models.exact.queries import SMALLEST_SIZE, UNBANDED, Answer, Query, Shape
from regimewatch.models.model import Statistics
from regimewatch.models.runtime import device
from regimewatch.models.runtime.compiler import ONE_PASS, SHORT_STEPS, Flags
from regimewatch.models.runtime.programs import program

FEWEST_IN_A_LAUNCH = 32  # the CPU is done with fewer before a GPU has started
WIDTHS = (256, 2048)  # each needs its own programs
MOST_CELLS = 2**28  # series times padded length times nodes, in one launch
MOST_THREADS = 8  # beyond which they only wait for Python
# Up to these, drafts save more time than they lose: series times padded length, for each program,
MOST_DRAFT_ROWS, MOST_DRAFT_STATISTICS = 75_000, 250_000
MOST_DRAFT_NODES = UNBANDED  # and the nodes of each series
SHARED_SIZES = (1024, 4096)

T = TypeVar("T")


class _Plan(NamedTuple):
    """How the series of one shape are run on the CPU."""

    draft_statistics: bool
    draft_posterior: bool
    size: int  # for the posterior


def answer(queries: Sequence[Query]) -> Iterator[Answer]:
    """Each posterior in turn, at a resolution that is enough. Later ones are computed meanwhile."""
    begun = [own.roomy() if isinstance(own, Query) else own for own in _stacked(queries)]
    shapes = {n: own.shape for n, own in enumerate(begun) if isinstance(own, Query)}
    plans = _plans(Counter(shapes.values()), all(own.once for own in queries))
    host = device.using(device.host()) if shapes else device.host()

    def finish(number: int) -> Answer:
        with jax.enable_x64(True), jax.default_device(host):
            return _finish(cast(Query, begun[number]), plans[shapes[number]])

    if len(begun) == 1 and shapes:
        yield finish(0)
        return
    # One of each shape goes first, so that threads compile side by side, and do not queue for one.
    leaders = {shape: number for number, shape in reversed(shapes.items())}.values()
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        running = {
            number: pool.submit(finish, number)
            for number in dict.fromkeys([*sorted(leaders), *shapes])
        }
        for number, own in enumerate(begun):
            yield own if isinstance(own, Answer) else running.pop(number).result()
    finally:
        pool.shutdown(cancel_futures=True)


def launch_width(shape: Shape, count: int) -> int:
    """How many of `count` series to stack in one launch; 0 leaves them to the CPU."""
    room = MOST_CELLS // _cells(shape)
    if device.current().platform == "cpu" or min(count, room) < FEWEST_IN_A_LAUNCH:
        return 0
    return min(room, next((width for width in WIDTHS if width >= count), WIDTHS[-1]))


def _cells(shape: Shape) -> int:
    return shape.size * shape.layout.nodes * max(shape.layout.layers, 1)


def _plans(alike: Counter[Shape], once: bool) -> dict[Shape, _Plan]:
    """Padding costs a draft far less than compiling another, so a model's drafts share a size."""
    rows: Counter[Shape] = Counter()
    for shape, count in alike.items():  # flavours differ only in their statistics
        rows[shape._replace(flavour=None)] += count * shape.size
    drafted = [own for own in alike if once and rows[own._replace(flavour=None)] <= MOST_DRAFT_ROWS]
    sharing = [own for own in drafted if SMALLEST_SIZE < own.size <= SHARED_SIZES[-1]]

    def size(shape: Shape) -> int:
        if shape not in sharing:
            return shape.size
        longest = max(own.size for own in sharing if own.model.evidence is shape.model.evidence)
        return min(size for size in SHARED_SIZES if size >= longest)

    return {
        own: _Plan(once and count * own.size <= MOST_DRAFT_STATISTICS, own in drafted, size(own))
        for own, count in alike.items()
    }


def _finish(query: Query, plan: _Plan) -> Answer:
    """One series alone, which is as much as a core's caches hold."""
    shape = query.shape
    statistics = _statistics(shape, query.series(shape.size), plan.draft_statistics)
    if plan.size > shape.size:
        widths, query = [(0, 0), (0, plan.size - shape.size)], query.padded_to(plan.size)
        rows, favour = jax.tree.map(
            lambda row: np.pad(row, widths), (statistics.rows, statistics.favour)
        )
        statistics = statistics._replace(rows=rows, favour=favour)
    while True:
        shape = query.shape
        draft = plan.draft_posterior and shape.layout.nodes <= MOST_DRAFT_NODES
        posterior = _numpy(_posterior(shape, statistics, query.prior(shape.size), draft))
        if not (finer := query.finer(posterior)):
            return Answer(_trimmed(posterior), _numpy(statistics.extras))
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
    device.using(device.current())
    with jax.enable_x64(True):
        statistics = _statistics(shape, series)
        stacked = _numpy(Answer(_posterior(shape, statistics, prior), statistics.extras))
    leaves, structure = jax.tree.flatten(stacked)
    return (jax.tree.unflatten(structure, own) for own in zip(*leaves, strict=True))


def _statistics(shape: Shape, series: Any, draft: bool = False) -> Statistics:
    """A program apart from the posterior's, so that a finer resolution compiles only that again."""

    def statistics(series: Array) -> Statistics:
        return shape.model.statistics(
            series[0], series[1] if len(series) == 2 else series[1:], shape.flavour
        )

    return _call(statistics, shape, shape.flavour, series, flags=ONE_PASS, draft=draft)


def _posterior(
    shape: Shape, statistics: Statistics, prior: Sequence[Any], draft: bool = False
) -> Posterior:
    def solve(rows: Rows, favour: Array | None, allowed: Array, settings: Array) -> Posterior:
        length, shortest, last, _, blocks, exhaustive = settings.astype(int)
        rules = Rules(length, allowed, shortest, last, settings[3], blocks, exhaustive > 0)
        return infer(shape.model.evidence, rows, favour, rules, shape.layout)

    arguments = statistics.rows, statistics.favour, *prior
    return _call(solve, shape, shape.layout, *arguments, flags=SHORT_STEPS, draft=draft)


def _call(
    function: Callable[..., T],
    shape: Shape,
    depends_on: Hashable,
    *arguments: Any,
    flags: Flags,
    draft: bool,
) -> T:
    traced = shape.model.statistics, shape.model.evidence, function
    name = repr(([f"{own.__module__}.{own.__name__}" for own in traced], depends_on))
    function, flags = (jax.vmap(function), {}) if shape.layout.wide else (function, flags)
    return program(name, function, *arguments, flags=flags, draft=draft)(*arguments)


def _trimmed(posterior: Posterior) -> Posterior:
    """Less the room that it did not use, since a batch's answers wait to be summarized."""
    count, band = posterior.pairs.shape
    used = int(posterior.nodes.searchsorted(posterior.nodes[-1])) + 1
    if band < count:
        return posterior
    return posterior._replace(
        nodes=posterior.nodes[:used], pairs=posterior.pairs[:used, :used].copy()
    )


def _numpy(arrays: T) -> T:
    fetched: T = jax.tree.map(np.asarray, arrays)
    return fetched
