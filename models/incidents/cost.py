"""What an incident cost."""

import math

from regimewatch.models.incidents.course import INTERVAL, Course


def cost(course: Course, at: int, end: int) -> tuple[float, float, float]:
    """Expected less observed from `at` up to `end`, and its 90% interval. A rise's is negative."""
    usual = course.before(at)
    expected = usual * float(course.exposure[at:end].sum()) * course.unit
    observed = float(course.job.y[at:end].sum())
    reach = math.exp(min(INTERVAL * course.spread(at, end - at, usual), 3))
    return expected - observed, expected / reach - observed, expected * reach - observed
