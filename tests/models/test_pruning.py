"""The recursion on nodes against the recursion on every boundary."""

import numpy as np
import pytest

import regimewatch as rw
from regimewatch.models import simulate
from regimewatch.models.engine import decoding
from regimewatch.models.exact import batching
from regimewatch.models.exact.batching import answer
from regimewatch.models.exact.fits import chance_within
from regimewatch.models.exact.queries import RESOLUTIONS, Query
from regimewatch.models.options import Options
from regimewatch.models.regimes import model_for
from regimewatch.models.runtime import programs
from regimewatch.tasks.prepare.jobs import prepare

LENGTH = 730
EVERY_BOUNDARY = {"resolution": (1024, 1024), "exhaustive": True}


def traffic(rng, changes):
    steps = simulate.random_steps(rng, LENGTH, changes)
    return prepare(simulate.traffic(rng, LENGTH, steps, simulate.random_site(rng)), None, Options())


def market(rng, changes):
    correlations = {day: rng.uniform(-0.7, 0.7) for day in [0, *rng.integers(LENGTH, size=changes)]}
    return prepare(*simulate.market_pair(rng, LENGTH, correlations), Options())


def events(rng, changes):
    rates = rng.uniform(8, 14, 4 * changes + 1)
    return prepare(
        rng.poisson(rates[np.arange(LENGTH) * len(rates) // LENGTH]), None, Options("poisson")
    )


def query_of(job, **fields):
    model = model_for(job.options)
    return Query(model, model.inputs(job), **fields)


@pytest.mark.parametrize("make", [traffic, market, events])
@pytest.mark.parametrize("changes", [0, 1, 3])
def test_pruning_moves_no_probability_by_a_thousandth(make, changes):
    for seed in range(6):
        query = query_of(make(np.random.default_rng([seed, changes]), changes))
        pruned, full = answer([query, query._replace(**EVERY_BOUNDARY)])
        assert np.abs(pruned.posterior.probability - full.posterior.probability).max() < 0.001


def test_a_draft_in_a_shared_size_gives_what_the_series_own_size_gives():
    query = query_of(traffic(np.random.default_rng(0), 3))
    [own], [shared] = answer([query]), answer([query._replace(once=True)])
    assert (len(own.posterior.probability), len(shared.posterior.probability)) == (768, 1024)
    assert shared.posterior.probability[:768] == pytest.approx(own.posterior.probability, abs=1e-7)


@pytest.mark.slow
def test_a_short_regime_between_distant_nodes_is_found():
    y = np.random.default_rng(0).poisson(20, 30_000)
    y[17_003:17_012] += 25
    assert rw.detect(y, model="poisson").changepoints["position"].tolist() == [17_003, 17_012]


def test_a_segmentation_found_in_stretches_is_the_same(monkeypatch, tmp_path):
    y = np.random.default_rng(0).poisson(np.repeat(np.resize([50, 150], 11), 11))
    query = query_of(prepare(y, None, Options("poisson")), once=True)
    monkeypatch.setenv("REGIMEWATCH_CACHE", str(tmp_path))
    monkeypatch.setattr(programs, "_loaded", {})
    monkeypatch.setattr(decoding, "MOST_CELLS", 4 * 128)  # four rows, for eleven regimes
    [found] = answer([query])
    assert found.posterior.changes[:11].tolist() == list(range(11, 122, 11))


@pytest.mark.slow
def test_hundreds_of_changes_and_one_long_regime_are_all_found():
    lengths = np.r_[np.full(300, 40), 18_000]
    y = np.random.default_rng(1).poisson(np.repeat(np.resize([50, 150], 301), lengths))
    result = rw.detect(y, model="poisson")
    assert result.changepoints["position"].tolist() == lengths.cumsum()[:-1].tolist()
    assert result.block_probability.sum() == pytest.approx(1)


@pytest.mark.parametrize(("quiet", "changes"), [(1000, 1000), (2, 1530)])
@pytest.mark.slow
def test_a_change_at_every_other_boundary_is_found_beside_any_quiet_stretch(quiet, changes):
    busy = np.repeat(np.resize([300, 900], changes), 2)
    result = rw.detect(np.r_[np.zeros(quiet), busy], model="poisson")
    assert result.changepoints["position"].tolist() == list(range(quiet, quiet + 2 * changes, 2))


def test_a_band_gives_what_the_whole_table_gives():
    rng = np.random.default_rng(2)
    y = rng.poisson(np.repeat(np.resize([10, 18], 24), 30))
    query = query_of(prepare(y, None, Options("poisson")))
    banded, full = (
        own.posterior
        for own in answer(
            [query._replace(**r) for r in ({"resolution": (4096, 256)}, EVERY_BOUNDARY)]
        )
    )
    assert banded.pairs.shape == (768, 256)
    assert banded.probability == pytest.approx(full.probability, abs=1e-3)
    assert banded.by_count == pytest.approx(full.by_count, abs=1e-2)
    assert banded.changes.tolist() == full.changes.tolist()
    for first in range(0, len(y), 25):
        window = first, first + 40
        assert chance_within(banded, *window) == pytest.approx(
            chance_within(full, *window), abs=2e-3
        )


@pytest.mark.parametrize("blocks", [None, 3])
@pytest.mark.slow
def test_series_stacked_as_for_a_gpu_give_what_each_gives_alone(monkeypatch, blocks):
    jobs = [events(np.random.default_rng(seed), seed % 2) for seed in range(7)]
    queries = [query_of(job, blocks=blocks) for job in jobs]
    alone = list(answer(queries))
    used = [own.posterior.nodes_needed for own in alone]
    assert blocks or min(used) < RESOLUTIONS[0][0] < max(used)  # some go on to the CPU
    monkeypatch.setattr(batching, "launch_width", lambda shape, count: 4 * (count == len(queries)))
    for own, stacked in zip(alone, answer(queries), strict=True):
        assert stacked.posterior.probability == pytest.approx(own.posterior.probability, abs=1e-6)
        assert {*stacked.posterior.changes} == {*own.posterior.changes}
