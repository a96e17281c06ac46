"""Which series get the treatment of traffic when no model is named."""

import re

from regimewatch.models.job import Job
from regimewatch.models.traffic.known import has_cycle

# Metrics of analytics tools that have decimals. An average position may show no cycle at all.
_METRICS = re.compile(
    r"(?<![a-z])(revenue|sales|earnings|position|sessions|users|visit(or)?s|(page)?views|clicks"
    r"|impressions|conversions)(?![a-z])",
    re.IGNORECASE,
)


def is_like_traffic(job: Job) -> bool:
    """Whole counts; or daily or hourly amounts that follow a cycle, or bear a metric's name."""
    if (job.y < 0).any():
        return False
    if (job.y == job.y.round()).all():
        return True
    is_daily = job.spacing is not None and job.spacing.days <= 1
    return is_daily and (bool(_METRICS.search(job.names[0] or "")) or has_cycle(job))
