"""The peers, each set up as well as we know how. Every function returns the changes it finds.

`make peers` installs them.
"""

import numpy as np


def rbeast(counts):
    """At its most accurate on daily traffic: logs, a weekly season and outliers."""
    return _beast(counts, season="harmonic", period=7, hasOutlier=True)


def rbeast_trend_only(counts):
    """At its fastest."""
    return _beast(counts, season="none")


def _beast(counts, **options):
    import Rbeast

    quiet = {"quiet": True, "print_param": False, "print_progress": False, "mcmc_seed": 1}
    trend = Rbeast.beast(np.log(counts + 0.5), start=0, **options, **quiet).trend
    return sorted(int(at) for at, chance in zip(trend.cp, trend.cpPr, strict=True) if chance > 0.5)


def ruptures_kernel(counts, penalty=12.0):
    """Its C code, on logs less their weekday means, with a penalty scaled to the noise."""
    import ruptures

    y = np.log(counts + 0.5)
    weekday = np.arange(len(y)) % 7
    y -= (np.bincount(weekday, y) / np.bincount(weekday))[weekday]
    noise = (np.median(np.abs(np.diff(y))) / 0.954) ** 2
    search = ruptures.KernelCPD("linear", min_size=7).fit(y)
    return search.predict(pen=penalty * noise * np.log(len(y)))[:-1]


def fast_bocpd(counts):
    import fast_bocpd as fb

    prior = fb.PoissonGamma(1.0, 1 / counts.mean())
    detector = fb.BOCPD(prior, fb.ConstantHazard(250), max_run_length=len(counts))
    return np.flatnonzero(detector.batch_update(counts) > 0.5)


def changepoint(counts):
    import changepoint as cp

    detector = cp.Bocpd(cp.PoissonGamma(1.0, 1 / counts.mean()), 250.0)
    return cp.map_changepoints([detector.step(count) for count in counts.tolist()])


def skchange_counts(counts):
    from skchange.detectors import PELT
    from skchange.interval_scorers import PoissonCost

    return PELT(PoissonCost()).fit_predict(counts[:, None].astype(float))


def ruptures_covariance(changes):
    import ruptures

    return (
        ruptures.Pelt("normal", min_size=30).fit(changes).predict(pen=6 * np.log(len(changes)))[:-1]
    )


def skchange_covariance(changes):
    from skchange.detectors import PELT
    from skchange.interval_scorers import MultivariateGaussianCost

    return PELT(MultivariateGaussianCost()).fit_predict(changes)
