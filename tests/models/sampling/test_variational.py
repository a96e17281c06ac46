"""Variational inference for one change in a Poisson rate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln, logsumexp, softmax

import regimewatch as rw
from regimewatch.models.regimes.poisson import prior_exposure
from regimewatch.models.sampling import variational

COUNTS = np.random.default_rng(0).poisson(np.repeat([5, 12], [30, 50]))


def enumerate_splits(y):
    """The exact log evidence, and the rates' posterior means over all dates."""
    prior, at = prior_exposure(y), np.arange(1, len(y))
    shape = 1 + np.array([[y[:k].sum(), y[k:].sum()] for k in at])
    exposure = prior + np.stack([at, len(y) - at], axis=1)
    splits = (np.log(prior) + gammaln(shape) - shape * np.log(exposure)).sum(axis=1)
    log_evidence = logsumexp(splits) - np.log(len(at)) - gammaln(y + 1).sum()
    return log_evidence, softmax(splits) @ (shape / exposure)


@given(st.lists(st.integers(0, 60), min_size=2, max_size=40))
def test_the_elbo_never_falls_and_stays_under_the_evidence(counts):
    y, candidates = np.array(counts, dtype=float), np.arange(1, len(counts))
    ascent = variational.ascend(y, candidates, np.full(len(candidates), 1 / len(candidates)))
    assert np.diff(ascent.elbo).min() > -1e-9
    assert ascent.elbo[-1] <= enumerate_splits(y)[0] + 1e-9


def test_a_clear_change_gets_the_exact_answer():
    result = rw.detect(COUNTS, method="variational")
    exact = rw.detect(COUNTS, model="poisson", blocks=2)
    assert result.changepoints.position[0] == exact.changepoints.position[0]
    assert result.regimes.estimate.tolist() == pytest.approx(list(exact.regimes.estimate), abs=0.1)
    assert result.fit["elbo"] == pytest.approx(enumerate_splits(COUNTS)[0], abs=0.1)
    assert result.changes == exact.changes


def test_the_least_length_holds():
    result = rw.detect(COUNTS, method="variational", min_length=38)
    assert result.changepoints.earliest[0] == 38


def test_an_unfinished_ascent_leaves_the_exact_result(monkeypatch):
    monkeypatch.setattr(variational, "MOST_ITERATIONS", 1)
    result = rw.detect(COUNTS, method="variational")
    assert not result.converged and "exact result" in result.notes[-1]
