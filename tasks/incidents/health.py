"""Which sources and watches are in trouble tonight, for the alerts to compare with last night."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from regimewatch.models.fit import Fit
from regimewatch.tasks.history.freshness import Outcome
from regimewatch.tasks.history.vanished import TELLING
from regimewatch.tasks.incidents.state import Label, State
from regimewatch.tasks.prepare.watches import Result

MISSING = 3  # periods for which the other pages have values


@dataclass(frozen=True)
class Health:
    """How one source fared tonight."""

    name: str
    trouble: Literal["stale", "failing", "missing"] | None
    detail: str = ""  # a sentence for the message, with no key or URL
    last_date: date | None = None  # of one that is stale or missing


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


def of_pages(results: Sequence[Result], state: State) -> list[Health]:
    """The busy pages that exports have stopped listing, where that does not show they had nothing.

    A page that was missing on the last night too, and was not told then, is no news.
    """
    sites: dict[str, dict[str, Fit]] = defaultdict(dict)
    for watch, fit, _ in results:
        if watch.site and not watch.is_sum and isinstance(fit, Fit) and fit.course:
            sites[watch.site][watch.name] = fit
    states = []
    for pages in sites.values():
        dates = max((fit.job.index for fit in pages.values()), key=lambda i: (i[-1], len(i)))
        previous = max((state.seen[n].last_date for n in pages if n in state.seen), default=None)
        gone = {name for name, fit in pages.items() if _is_missing(fit, dates, dates[-1])}
        # Where much of a site lacks the last days, its export is only late.
        is_late = len(gone) > max(1, len(pages) / 4)
        for name, fit in pages.items():
            is_new = previous is not None and not is_late
            if name in gone and (
                name in state.troubles or (is_new and not _is_missing(fit, dates, previous))
            ):
                states.append(Health(name, "missing", last_date=fit.job.index[-1].date()))
            elif state.troubles.get(name) == "missing":
                states.append(Health(name, None))
    return states


def _is_missing(fit: Fit, dates: Label, through: Label) -> bool:
    """Whether it has been absent from `dates` for longer than it lately ever was."""
    if fit.job.index[-1] >= through or np.median(fit.job.y[-28:]) < TELLING:
        return False
    places = dates.searchsorted(fit.job.index[-90:], side="right")
    absent = dates.searchsorted(through, side="right") - places[-1]
    return bool(absent >= max(MISSING, 2 * np.diff(places).max(initial=1) - 1))
