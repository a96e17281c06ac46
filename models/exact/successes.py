"""A ratio's newest fall, where its successes alone show it first.

Impressions come and go without a click, so a click-through rate is less steady than the clicks, and
its fit is slower to take a fall for a step. The successes are therefore fitted too, as counts.
"""

from collections.abc import Sequence
from dataclasses import replace

from regimewatch.models.errors import FitError
from regimewatch.models.exact.fits import fit_exact
from regimewatch.models.fit import Fit
from regimewatch.models.incidents.onsets import STEP_WEEKS
from regimewatch.models.job import Job
from regimewatch.models.regimes import model_for

_SHARED = 0.5  # of the successes' fall, in logs, that the ratio must share


def fit_with_successes(jobs: Sequence[Job], once: bool = False) -> list[Fit | FitError]:
    """The exact fits, with any such fall among a ratio's `changes`, but not yet its regimes."""
    ratios = [place for place, job in enumerate(jobs) if model_for(job.options).is_ratio]
    fits = fit_exact([*jobs, *(_as_counts(jobs[place]) for place in ratios)], once)
    for place, successes in zip(ratios, fits[len(jobs) :], strict=True):
        if isinstance(ratio := fits[place], Fit) and isinstance(successes, Fit):
            fits[place] = _with_fall(ratio, successes)
    return fits[: len(jobs)]


def _as_counts(job: Job) -> Job:
    options = replace(job.options, model="counts", blocks=None, breaks=None)
    return replace(job, x=None, options=options)


def _with_fall(ratio: Fit, successes: Fit) -> Fit:
    course, fall = ratio.course, successes.changes[-1] if successes.changes else None
    if not (course and fall and fall.aspect == "level" and fall.right < fall.left):
        return ratio
    earlier, week = list(ratio.changes), course.week
    start = earlier[-1].at if earlier else 0
    if fall.at < course.size - STEP_WEEKS * week:
        return ratio
    if start > fall.at - week:  # the ratio's own fit has a change there
        if not earlier or earlier[-1].right > earlier[-1].left:
            return ratio
        if earlier.pop().probability >= fall.probability:
            return ratio
        start = earlier[-1].at if earlier else 0
    before, after = course.before(fall.at, start), course.after(fall.at, course.size)
    if not after < before * (fall.right / fall.left) ** _SHARED:
        return ratio
    own = replace(fall, before=before, after=after, left=before, right=after, move=None)
    return replace(ratio, changes=(*earlier, own))
