"""The recursion against brute-force enumeration, for every model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regimewatch.models.exact.batching import answer
from regimewatch.models.exact.fits import chance_within
from regimewatch.models.exact.queries import Query
from regimewatch.models.options import Options
from regimewatch.models.regimes import model_for
from regimewatch.tasks.prepare.jobs import prepare
from tests.models.enumeration import segmentations

MODELS = {
    "poisson": Options("poisson"),
    "counts": Options("counts"),
    "level": Options("level"),
    "ar1": Options("ar1"),
    "correlation": Options("correlation"),
    "levels": Options("correlation", basis="levels"),
    "regression": Options("regression"),
    "independent": Options("regression", errors="independent"),
    "several": Options("regression", basis="levels"),
    "changes": Options("regression", basis="changes"),
}


def short_query(options, seed, length, min_length, blocks):
    rng = np.random.default_rng(seed)
    level = np.where(np.arange(length) < rng.integers(length), 1.0, rng.uniform(0.3, 3))
    y, x = rng.normal(level * 3), None
    if options.model in ("poisson", "counts"):
        y = rng.poisson(rng.uniform(1, 60) * level)
    if options.model in ("correlation", "regression"):
        x = rng.normal(size=length)
        y += level * x
        if options.model == "regression" and options.basis:
            x = np.c_[x, rng.normal(size=(length, 2))]
    model = model_for(options)
    # Even odds, so that segmentations with many changes carry weight too.
    inputs = model.inputs(prepare(y, x, options))._replace(log_odds=rng.uniform(-3, 1))
    blocks = blocks and min(blocks, length // min_length)
    return Query(model, inputs, min_length, blocks, once=True)


@pytest.mark.parametrize("options", MODELS.values(), ids=MODELS)
@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    length=st.integers(5, 11),
    min_length=st.integers(1, 3),
    blocks=st.none() | st.integers(1, 4),
)
def test_the_posterior_is_the_sum_over_all_segmentations(options, seed, length, min_length, blocks):
    query = short_query(options, seed, length, min_length, blocks)
    posterior = next(answer([query])).posterior
    joint, log_evidence = segmentations(query, posterior.candidate)

    def chance(event):
        return sum(probability for changes, probability in joint.items() if event(changes))

    assert posterior.log_evidence == pytest.approx(log_evidence, abs=1e-8)
    at = [chance(lambda changes, t=t: t in changes) for t in range(length)]
    assert posterior.probability[:length] == pytest.approx(at, abs=1e-8)
    assert not posterior.probability[length:].any()
    count = [chance(lambda changes, k=k: len(changes) == k) for k in range(8)]
    assert posterior.by_count[:8] == pytest.approx(count, abs=1e-8)

    best = tuple(posterior.changes[: posterior.regimes - 1])
    assert joint[best] == pytest.approx(max(p for c, p in joint.items() if len(c) == len(best)))
    within = chance(lambda changes: any(2 <= t < length - 1 for t in changes))
    assert chance_within(posterior, 2, length - 2) == pytest.approx(within, abs=1e-6)


@given(seed=st.integers(0, 10**6), blocks=st.integers(2, 4))
@settings(max_examples=25)
def test_a_date_interval_holds_90_percent_given_its_neighbours(seed, blocks):
    query = short_query(MODELS["poisson"], seed, 14, 1, blocks)
    posterior = next(answer([query])).posterior
    joint, _ = segmentations(query, 0)
    best = tuple(posterior.changes[: blocks - 1])
    for k in range(blocks - 1):
        mass = np.array([joint.get((*best[:k], t, *best[k + 1 :]), 0.0) for t in range(14)])
        expected = np.searchsorted(np.cumsum(mass) / mass.sum(), [0.05, 0.5, 0.95])
        assert posterior.quantiles[1:4, k].tolist() == expected.tolist()
