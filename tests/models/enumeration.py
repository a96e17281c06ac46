"""Every segmentation of a short series, weighed one by one."""

from functools import cache
from itertools import combinations, pairwise

import jax
import numpy as np
from scipy.special import logsumexp

from regimewatch.models.exact.batching import _statistics
from regimewatch.models.exact.queries import Query

SIZE = 128


@cache
def _tabulate(model):
    def tabulate(rows):
        start = jax.tree.map(lambda row: row[:, :, None], rows)
        end = jax.tree.map(lambda row: row[:, None, :], rows)
        return model.evidence(start, end)

    return jax.jit(tabulate)


def evidence_table(model, inputs):
    """The model's log evidence by candidate, start and end, with its extras and its favour."""
    query = Query(model, inputs)
    with jax.enable_x64(True):
        rows, extras, favour = _statistics(query.shape, query.series(SIZE), draft=True)
        return jax.tree.map(np.asarray, (_tabulate(model)(rows), extras, favour))


def segmentations(query, candidate):
    """{changes: probability}, and the log evidence."""
    table, _, favour = evidence_table(query.model, query.inputs)
    length, weights = len(query.inputs.y), {}
    for count in [query.blocks - 1] if query.blocks else range(length):
        for changes in combinations(range(1, length), count):
            regimes = list(pairwise((0, *changes, length)))
            if all(end - start >= query.min_length for start, end in regimes):
                weight = count * query.inputs.log_odds
                weight += sum(table[candidate, start, end] for start, end in regimes)
                if favour is not None:
                    weight += favour[candidate, [0, *changes]].sum()
                weights[changes] = weight
    total = logsumexp(list(weights.values()))
    return {changes: np.exp(weight - total) for changes, weight in weights.items()}, total
