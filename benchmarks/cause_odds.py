"""Fits the weights in `models/causes/odds.py`, on the dates that are kept for development.

python -m benchmarks.cause_odds FOLDER [--trials N]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import failure_trials
from benchmarks import segment_trials as trials
from regimewatch.models.causes import odds
from regimewatch.models.causes.explaining import Layout
from regimewatch.models.causes.segments import holds
from regimewatch.tasks.prepare.long_tables import around


def examples(trial):
    """Each move's traits, then whether it is a planted cause."""
    table = around(trial.frame, "value", trial.by, trial.at, trial.out_of)
    layout = Layout(table)
    moves, expected, observed = layout.moves(table.events, table.trials)
    change = (observed.sum() - expected.sum()) * layout.periods_after
    truth = {holds(table.dimensions, cause).tobytes() for cause in trial.causes}
    for move in moves.segments:
        traits = odds.traits(move, moves.segments, moves, change, bursts=not trial.out_of)
        yield *traits, holds(table.dimensions, move.segment).tobytes() in truth


def weights(cases):
    """Logistic regression, with a slight pull towards zero."""
    rows = np.array([row for trial in cases for row in examples(trial)])
    traits, is_cause = rows[:, :-1], rows[:, -1]

    def cost(tried):
        logs = traits @ tried
        misfit = np.logaddexp(0, logs).sum() - is_cause @ logs + tried @ tried / 2
        return misfit, traits.T @ (expit(logs) - is_cause) + tried

    return minimize(cost, np.zeros(traits.shape[1]), jac=True).x


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data")
    parser.add_argument("--trials", type=int, default=200, help="of each kind")
    given, rng = parser.parse_args(), np.random.default_rng(0)
    counts = weights(trials.varied_counts(rng, given.data, trials.EARLIER, given.trials))
    ratios = weights(failure_trials.varied_ratios(rng, given.trials))
    for name, *pair in zip(odds.WEIGHTS, counts, ratios, strict=True):
        print('    "{}": ({:.2f}, {:.2f}),'.format(name, *pair))


if __name__ == "__main__":
    main()
