"""Which sources and watches are in trouble tonight, for the alerts to compare with last night."""

from collections.abc import Sequence

from regimewatch.models.fit import Fit
from regimewatch.tasks.alerts.inputs import Health
from regimewatch.tasks.observing.freshness import Outcome
from regimewatch.tasks.results import Unfitted
from regimewatch.tasks.watches import Watch
from regimewatch.tasks.wording import day


def of_source(source: Outcome) -> Health:
    """Failing comes before stale, which it often causes."""
    if source.problems:
        return Health(source.name, "failing", source.problems[0])
    if source.stale:
        return Health(source.name, "stale", f"Its last value is from {day(source.last_date)}.")
    return Health(source.name, None)


def of_watches(results: Sequence[tuple[Watch, Fit | Unfitted]]) -> list[Health]:
    """One for each watch in the settings, however many pages it has."""
    states: dict[str, Health] = {}
    for watch, result in results:
        name = f"watch {watch.site or watch.name}"
        if isinstance(result, Fit):
            states.setdefault(name, Health(name, None))
        elif result.status == "failed":
            page = f"{watch.name}: " if watch.site else ""
            states[name] = Health(name, "failing", page + result.message)
    return list(states.values())
