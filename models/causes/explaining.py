"""The fewest segments that account for a change in a total or a ratio."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from regimewatch.models.causes import odds
from regimewatch.models.causes.blocks import block_periods
from regimewatch.models.causes.moves import Move, Moves, find_moves
from regimewatch.models.causes.noise import TINY
from regimewatch.models.causes.segments import Dimension, holds
from regimewatch.models.job import Floats, Ints

Effect = Literal["volume", "rate", "mix"]

FEWEST_BEFORE = 4  # periods
MOST_LEAVES = 20_000  # the busiest are searched; all count in the figures
_FIRST, _FURTHER = 0.2, 0.35  # the probability from which a cause is listed
_BESIDE_COMMON = 0.6  # and the same where a move of everything is most of the change
_PLAIN = 0.15  # a fall in the total
_MATERIAL_MIX = 0.25  # of a ratio's change
_LEAST_MIX = 0.02  # and of the ratio


@dataclass(frozen=True)
class Table:
    """Rows of a leaf and a period. A leaf without a row had nothing; NaN is not known."""

    dimensions: Sequence[Dimension]
    leaf: Ints
    period: Ints  # from the change: the first one after it is 0
    events: Floats
    trials: Floats | None = None
    cycles: tuple[int, ...] = ()  # in periods, the longest first


class Cause(NamedTuple):
    segment: dict[Hashable, Any]
    share: float  # of the change
    before: float  # what was expected: a period's mean, or the ratio. For `mix`, the share of
    after: float  # the trials
    probability: float
    effect: Effect


class Explanation(NamedTuple):
    causes: list[Cause]
    before: float  # of the whole, as in a `Cause`
    after: float
    rest: float  # how far all that lies outside the causes moved, as a share of what was expected
    everywhere: bool  # no segment stands out, and all moved together


def explain(table: Table, direction: int = 0) -> Explanation:
    """What accounts for the periods from 0 on. A `direction` of 1 or -1 asks for rises or falls."""
    layout = Layout(table)
    if table.trials is None:
        return _of_total(layout, direction)
    return _of_ratio(layout, table.trials, direction)


class Layout:
    """Where each row lies among the blocks, and which leaves are searched."""

    def __init__(self, table: Table) -> None:
        self.table, before = table, -int(table.period.min())
        self.periods = block_periods(before, int(table.period.max()) + 1, table.cycles) + before + 1
        self.column = table.period + before + 1  # column 0 pads the blocks
        self.is_known = ~np.isnan(
            table.events if table.trials is None else table.events + table.trials
        )
        self.has_rows = np.bincount(self.column, self.is_known) > 0
        self.size = len(table.dimensions[0].codes)
        busy = np.bincount(table.leaf, np.where(self.is_known, table.events, 0), self.size)
        self.searched = np.sort(np.argsort(-busy, kind="stable")[:MOST_LEAVES])
        self.dimensions = [d._replace(codes=d.codes[self.searched]) for d in table.dimensions]

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """Each leaf's mean for a period, before the change and after it."""
        values, is_after = np.where(self.is_known, values, 0), self.table.period >= 0
        split = self.periods[-1, 0]
        before = np.bincount(self.table.leaf, values * ~is_after, self.size)
        after = np.bincount(self.table.leaf, values * is_after, self.size)
        return before / self.has_rows[:split].sum(), after / self.periods_after

    @property
    def periods_after(self) -> int:
        return int(self.has_rows[self.periods[-1]].sum())

    def blocked(self, values: Floats) -> Floats:
        """(searched leaves, blocks, periods)"""
        row, column = np.full(self.size, -1), np.full(len(self.has_rows), -1)
        used, places = np.unique(self.periods, return_inverse=True)
        row[self.searched], column[used] = np.arange(len(self.searched)), np.arange(len(used))
        row, column = row[self.table.leaf], column[self.column]
        kept = (row >= 0) & (column >= 0)
        cells = np.bincount(
            row[kept] * len(used) + column[kept], values[kept], len(self.searched) * len(used)
        )
        return np.asarray(cells, float).reshape(-1, len(used))[
            :, places.reshape(self.periods.shape)
        ]

    def moves(self, events: Floats, trials: Floats | None = None) -> tuple[Moves, Floats, Floats]:
        """What moved; and for every leaf, what was expected and what was seen, for a period."""
        if trials is None:
            unknown = self.blocked(1.0 * ~self.is_known) > 0
            exposure = (self.has_rows[self.periods] & ~unknown).astype(float)
        else:
            exposure = self.blocked(np.where(self.is_known, trials, 0))
        counted = self.blocked(np.where(self.is_known, events, 0)) * (exposure > 0)
        moves = find_moves(self.dimensions, counted, exposure, bursts=trials is None)
        expected, observed = self.sums(events)
        if trials is not None:
            usual, now = self.sums(trials)
            expected = (expected + TINY * expected.sum()) / (usual + TINY * usual.sum()) * now
        expected[self.searched] = moves.expected / self.periods_after
        return moves, expected, observed


def _of_total(layout: Layout, direction: int) -> Explanation:
    moves, expected, observed = layout.moves(layout.table.events)
    change = observed.sum() - expected.sum()
    # A rise that was not asked for is often a passing burst.
    weighed = _weighed(moves, [], change * layout.periods_after, False, bursts=not direction)
    if is_common := _is_common(moves, layout, change):
        weighed = [move for move in weighed if move.probability > _BESIDE_COMMON]
    # No rise is a cause of a plain fall. A burst, though, may hide one.
    chosen = _chosen(weighed, direction or -int(change < -_PLAIN * expected.sum()))
    insides = [holds(layout.table.dimensions, move.segment) for move in chosen]
    rest = np.ones(layout.size, bool)
    changes = []
    for inside in insides:
        changes.append((observed - expected)[inside & rest].sum())
        rest &= ~inside
    shares = _shares(changes, change)
    causes = [
        Cause(
            move.segment, share, expected[at].sum(), observed[at].sum(), move.probability, "volume"
        )
        for move, at, share in zip(chosen, insides, shares, strict=True)
    ]
    moved = (observed[rest].sum() + TINY) / (expected[rest].sum() + TINY) - 1
    return Explanation(causes, expected.sum(), observed.sum(), moved, is_common and not causes)


def _of_ratio(layout: Layout, trials: Floats, direction: int) -> Explanation:
    events = layout.table.events
    # The rarer outcome is the one that behaves like a count.
    flipped = bool(np.nansum(events) > np.nansum(trials) / 2 and not (events > trials).any())
    moves, expected, observed = layout.moves(trials - events if flipped else events, trials)
    usual, now = layout.sums(trials)
    rates = np.where(now > 0, expected / (now + TINY), 0)
    past, _ = layout.sums(trials - events if flipped else events)
    rates = np.where(now > 0, rates, past / (usual + TINY))
    unmixed = rates @ usual / usual.sum() * now.sum()
    change, mix = observed.sum() - unmixed, expected.sum() - unmixed

    mixed: list[Move] = []
    if abs(mix) > max(_MATERIAL_MIX * abs(change), _LEAST_MIX * unmixed):
        volumes, usual_now, _ = layout.moves(trials)
        for move in volumes.segments:
            inside = holds(layout.table.dimensions, move.segment)
            added = _mix_effect(inside, rates, usual_now, now) * layout.periods_after
            mixed.append(move._replace(excess=added, is_mix=True))
    weighed = _weighed(moves, mixed, change * layout.periods_after, True, bursts=False)
    chosen = _chosen(weighed, -direction if flipped else direction)

    def ratio(events: float, trials: float) -> float:
        return float(1 - events / (trials + TINY) if flipped else events / (trials + TINY))

    rest = np.ones(layout.size, bool)
    changes, causes = [], []
    for move in chosen:
        inside = holds(layout.table.dimensions, move.segment)
        if move.is_mix:
            changes.append(move.excess / layout.periods_after)
            sides = usual_now[inside].sum() / usual_now.sum(), now[inside].sum() / now.sum()
            causes.append(Cause(move.segment, 0, *sides, move.probability, "mix"))
        else:
            changes.append((observed - expected)[inside & rest].sum())
            before, after = (
                ratio(e[inside].sum(), now[inside].sum()) for e in (expected, observed)
            )
            causes.append(Cause(move.segment, 0, before, after, move.probability, "rate"))
            rest &= ~inside
    shares = _shares(changes, change)
    causes = [cause._replace(share=share) for cause, share in zip(causes, shares, strict=True)]
    was, became = (ratio(e[rest].sum(), now[rest].sum()) + TINY for e in (expected, observed))
    whole = ratio(unmixed, now.sum()), ratio(observed.sum(), now.sum())
    return Explanation(
        causes, *whole, became / was - 1, not causes and _is_common(moves, layout, change)
    )


def _mix_effect(inside: Any, rates: Floats, usual: Floats, now: Floats) -> float:
    """The events gained as a segment's trials grew apart from the rest's, at unchanged rates."""
    rest = now[~inside].sum() + TINY
    extra = (now - usual * rest / (usual[~inside].sum() + TINY))[inside]
    apart = extra @ (rates[inside] - rates[~inside] @ now[~inside] / rest)
    return float(apart * rest / max(now.sum() - extra.sum(), TINY))


def _weighed(
    among: Moves, mixed: Sequence[Move], change: float, is_ratio: bool, bursts: bool
) -> list[Move]:
    """Each move with its probability. A change of mix is a move in counts, those of the trials."""
    moves, weighed = [*among.segments, *mixed], []
    for move in moves:
        traits = odds.traits(move, moves, among, change, bursts)
        is_rate = is_ratio and not move.is_mix
        weighed.append(move._replace(probability=odds.probability(traits, is_rate)))
    return weighed


def _chosen(moves: Sequence[Move], direction: int) -> list[Move]:
    """The likeliest move, and the likely ones that go its way."""
    ranked = sorted((m for m in moves if m.excess * direction >= 0), key=lambda m: -m.probability)
    if not ranked or (first := ranked[0]).probability < _FIRST:
        return []
    near = [first, *(m for m in ranked[1:] if m.probability > _FURTHER)]
    near = [move for move in near if move.excess * first.excess > 0]
    return [move for move in near if not any(_is_part(move, other) for other in near)]


def _is_part(move: Move, other: Move) -> bool:
    return len(move.leaves) < len(other.leaves) and bool(np.isin(move.leaves, other.leaves).all())


def _is_common(moves: Moves, layout: Layout, change: float) -> bool:
    return bool(moves.common / layout.periods_after * change > change**2 / 2)


def _shares(changes: Sequence[float], whole: float) -> list[float]:
    """Where the rest went the other way, the causes share all of the change between them."""
    sizes = np.maximum(np.multiply(changes, np.sign(sum(changes))), 0)
    return list(sizes / max(whole * np.sign(sum(changes)), sizes.sum(), TINY))
