"""The probability that a segment which moved is, exactly, a cause of the change.

Noise is shared between leaves in ways that no likelihood here describes, so the evidence is not
taken at its word. The log odds are a weighted sum of a move's traits instead, and
`python -m benchmarks.cause_odds` fits the weights to planted causes.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from regimewatch.models.causes.moves import Move, Moves
from regimewatch.models.causes.noise import TAILS, TINY
from regimewatch.models.job import Floats

# For counts, and for ratios.
WEIGHTS = {
    "constant": (0.15, -1.31),
    "surprise": (1.05, 0.43),
    "error": (0.08, -0.40),
    "factor": (0.40, 1.33),
    "evidence": (0.01, 0.10),
    "sureness": (1.23, 1.00),
    "of the whole": (0.22, -0.64),
    "of the change": (0.27, 1.39),
    "of the largest": (0.43, 0.82),
    "with the total": (0.66, 0.76),
    "beside a common move": (-0.71, -0.56),
    "burst": (-2.05, 0.00),
}


def traits(move: Move, rivals: Sequence[Move], among: Moves, change: float, bursts: bool) -> Floats:
    """In the order of `WEIGHTS`. `change` is the total's, in events. A rise may be of `bursts`."""
    signs, size, whole = move.signs, abs(move.excess) + TINY, among.expected.sum() + TINY
    largest = max(size, *(each.excess * np.sign(move.excess) for each in rivals))
    return np.array(
        [
            1.0,
            np.log1p(min(signs.errors, 30) ** 2 / TAILS),
            np.log(np.clip(signs.error, 0.03, 0.5)),
            np.log(min(signs.factor, 1.5) + 0.02),
            np.arcsinh(min(signs.evidence, 50) / 2),
            np.log(signs.sureness),
            np.log(min(size / whole, 0.3) + 0.001),
            np.log(min(size / (abs(change) + 0.05 * whole), 1) + 0.01),
            np.log(size / largest + 0.01),
            np.tanh(np.sign(move.excess) * change / whole / 0.15),
            np.log1p(abs(among.common) / size),
            bursts and move.excess > 0,
        ]
    )


def probability(traits: Floats, is_rate: bool) -> float:
    """Of a move in counts, or in a ratio's rate."""
    return float(expit(traits @ [weights[is_rate] for weights in WEIGHTS.values()]))
