"""Which sources and watches are in trouble tonight, for the alerts to compare with last night."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from regimewatch.models.fit import Fit
from regimewatch.tasks.history.freshness import Outcome
from regimewatch.tasks.prepare.watches import Result


@dataclass(frozen=True)
class Health:
    """How one source fared tonight."""

    name: str
    trouble: Literal["stale", "failing"] | None
    detail: str = ""  # a sentence for the message, with no key or URL
    last_date: date | None = None  # of one that is stale


def of_source(source: Outcome) -> Health:
    """Failing comes before stale, which it often causes."""
    if source.problems:
        return Health(source.name, "failing", source.problems[0])
    if source.stale:
        return Health(source.name, "stale", last_date=source.last_date)
    return Health(source.name, None)


def of_watches(results: Sequence[Result]) -> list[Health]:
    """One for each watch in the settings, however many pages it has."""
    states: dict[str, Health] = {}
    for watch, result, _ in results:
        name = f"watch {watch.site or watch.name}"
        if isinstance(result, Fit):
            states.setdefault(name, Health(name, None))
        elif result.status == "failed":
            page = f"{watch.name}: " if watch.site else ""
            states[name] = Health(name, "failing", page + result.message)
    return list(states.values())
