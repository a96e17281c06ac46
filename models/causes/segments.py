"""Every segment that could be a cause: a value or a branch in each of some dimensions."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from regimewatch.models.causes.paths import are_paths, branches
from regimewatch.models.job import Floats, Ints

MOST_CONDITIONS = 4
_MOST_MEMBERS = 1_000_000  # past this, no more conditions are added to a segment
_SMALLEST = 0.002  # of the total weight
_PER_CONDITION = 1.0  # how much less likely a priori, in logs, each condition makes a segment


class Dimension(NamedTuple):
    """One way to divide the leaves, which are the finest combinations that the data has."""

    name: Hashable
    codes: Ints  # each leaf's place in `values`, or -1 for none
    values: Sequence[Any]


@dataclass(frozen=True)
class Segments:
    """The segments worth trying. Of those with the same leaves, only the simplest is kept."""

    members: sparse.csr_array  # (segments, leaves)
    log_prior: Floats
    conditions: Sequence[tuple[Dimension, ...]]  # the dimensions in which each has a value

    def leaves(self, segment: int) -> Ints:
        start, end = self.members.indptr[segment : segment + 2]
        return np.asarray(self.members.indices[start:end])

    def named(self, segment: int) -> dict[Hashable, Any]:
        leaf = self.leaves(segment)[0]
        return {each.name: each.values[each.codes[leaf]] for each in self.conditions[segment]}


class _Division(NamedTuple):
    """The segments that have a value in the same dimensions."""

    conditions: tuple[Dimension, ...]
    next_dimension: int
    leaves: Ints
    segment: Ints  # of each of `leaves`, from 0


def segments_of(dimensions: Sequence[Dimension], weight: Floats) -> Segments:
    """The segments that hold more than a sliver of the weight, and less than all of it."""
    leaves = np.flatnonzero(weight > 0)
    marks = np.random.default_rng(0).integers(2**30, size=len(weight)).astype(float)
    seen = {(len(leaves), marks[leaves].sum())}
    rows, columns, conditions = [leaves[:0]], [leaves[:0]], []
    log_prior: list[float] = []
    for division in _divisions(dimensions, leaves, weight):
        sizes = np.bincount(division.segment)
        sums = np.bincount(division.segment, marks[division.leaves])
        is_new = np.array([key not in seen for key in zip(sizes, sums, strict=True)])
        seen.update(zip(sizes, sums, strict=True))
        kept = is_new[division.segment]
        rows.append((len(log_prior) + np.cumsum(is_new) - 1)[division.segment[kept]])
        columns.append(division.leaves[kept])
        depth = len(division.conditions)
        rivals = len(sizes) * comb(len(dimensions), depth)
        log_prior += [-np.log(rivals) - _PER_CONDITION * depth] * is_new.sum()
        conditions += [division.conditions] * is_new.sum()
    where = np.concatenate(rows), np.concatenate(columns)
    ones = np.ones(len(where[0]), np.float32)
    members = sparse.csr_array((ones, where), shape=(len(log_prior), len(weight)))
    return Segments(members, np.array(log_prior), conditions)


def holds(dimensions: Sequence[Dimension], segment: Mapping[Hashable, Any]) -> NDArray[np.bool_]:
    """Which leaves lie in a segment."""
    inside = np.ones(len(dimensions[0].codes), bool)
    for name, codes, values in dimensions:
        if name in segment:
            wanted = segment[name]
            is_branch = str(wanted).endswith("/*")
            matches = [
                each == wanted or (is_branch and wanted in branches(each)) for each in values
            ]
            inside &= np.array(matches)[codes]
    return inside


def _divisions(
    dimensions: Sequence[Dimension], leaves: Ints, weight: Floats
) -> Iterator[_Division]:
    """By the number of conditions. A segment that is too small has no parts worth trying."""
    levels, least = [levels_of(each) for each in dimensions], _SMALLEST * weight.sum()
    wider, members = [_Division((), 0, leaves, np.zeros_like(leaves))], 0
    for _ in range(MOST_CONDITIONS):
        narrower = [
            division
            for parent in wider
            for at in range(parent.next_dimension, len(levels))
            for level in levels[at]
            if len((division := _divided(parent, level, at, weight, least)).leaves)
        ]
        yield from narrower
        members += sum(len(division.leaves) for division in narrower)
        if 2 * members > _MOST_MEMBERS and len(wider[0].conditions):
            return
        wider = narrower


def _divided(parent: _Division, by: Dimension, at: int, weight: Floats, least: float) -> _Division:
    codes = by.codes[parent.leaves]
    segment, _ = pd.factorize(parent.segment * (len(by.values) + 1) + codes + 1)
    is_large = np.bincount(segment, weight[parent.leaves] * (codes >= 0)) >= least
    kept = is_large[segment]
    renumbered = (np.cumsum(is_large) - 1)[segment[kept]]
    return _Division((*parent.conditions, by), at + 1, parent.leaves[kept], renumbered)


def levels_of(dimension: Dimension) -> list[Dimension]:
    """The dimension itself, and then its branches at each depth."""
    levels = [dimension]
    if are_paths(dimension.values):
        for level in zip_longest(*map(branches, dimension.values)):
            codes, names = pd.factorize(np.array(level, object))
            levels.append(Dimension(dimension.name, codes[dimension.codes], names))
    return levels
