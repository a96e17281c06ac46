"""The quick form of the accuracy benchmark."""

import pytest

from benchmarks import accuracy, real_traffic
from benchmarks.scoring import positions

SEED = 7


def test_simulated_traffic_is_found_and_its_probabilities_hold():
    sites = accuracy.simulated_sites(SEED, 400)
    results = accuracy.fit_sites(sites)
    score = accuracy.score(sites, map(positions, results))
    assert score.f1 >= 0.98 and score.false_when_quiet <= 0.05
    held, _, real = accuracy.calibration(sites, results)
    assert held.value >= 0.85 and real.value >= 0.9


@pytest.mark.slow
def test_correlation_is_quiet_until_it_moves():
    assert accuracy.steady_pairs(SEED, 200).value >= 0.95
    assert accuracy.moved_pairs(SEED, 200).value >= 0.85


@pytest.mark.parametrize("rough", [False, True])
def test_unrelated_walks_give_no_change(rough):
    assert accuracy.unrelated_walks(SEED, 60, 500, rough).value >= 0.9


def test_long_real_series_give_at_most_three_changes_a_year(real_data):
    for name, (series, _) in real_traffic.load(real_data).items():
        if len(series) > 730:
            assert real_traffic.changes_a_year(series) <= 3, name
