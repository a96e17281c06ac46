"""Timing tools, and the inputs that the speed benchmarks share."""

import time

import numpy as np
import pandas as pd

from regimewatch.models import simulate

SEED = 2027


def warm(function, *arguments, seconds=1.0, **options):
    """The median wall time of a call, in seconds, after one call that is not counted."""
    function(*arguments, **options)
    times = []
    while len(times) < 3 or (sum(times) < seconds and len(times) < 50):
        started = time.perf_counter()
        function(*arguments, **options)
        times.append(time.perf_counter() - started)
        if sum(times) > 5 * seconds:
            break
    return float(np.median(times))


def site(number, length, changes=3):
    """A simulated site. Past 200 years, which dates cannot span, it is undated."""
    rng = np.random.default_rng([SEED, number])
    steps = simulate.random_steps(rng, length, changes)
    if changes > 3:  # up and down in turn, so that the level stays in range
        steps = {day: 1.6 ** (-1) ** k for k, day in enumerate(steps)}
    profile = simulate.random_site(rng)
    if length > 7305:
        profile = profile._replace(growth=0.0)
    series = simulate.traffic(rng, length, steps, profile, start="1800-01-01")
    return series if length < 73_050 else series.reset_index(drop=True)


def sites(count, length):
    """A frame of sites with 0 to 3 changes in turn."""
    return pd.DataFrame({number: site(number, length, number % 4) for number in range(count)})


def pair(number, length, changes=3):
    """A price and a rate whose correlation moves by 0.5 at even intervals."""
    correlations = {length * k // (changes + 1): -0.6 + 0.5 * (k % 2) for k in range(changes + 1)}
    return simulate.market_pair(np.random.default_rng([SEED, number]), length, correlations)
