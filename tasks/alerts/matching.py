"""Which of tonight's changes are the ones that earlier nights saw."""

from collections.abc import Sequence
from typing import Any

from regimewatch.tasks.alerts.state import Tracked
from regimewatch.tasks.wording import COUNT_MODELS

# Elsewhere a change of trend or noise leaves the estimate level, and its direction to chance.
_DIRECTED = (*COUNT_MODELS, "correlation")


def match(found: Sequence[Tracked], known: Sequence[Tracked], slack: Any) -> dict[int, Tracked]:
    """Pair positions in `found` with known changes, one to one, the likeliest pairs first."""
    pairs = sorted(
        (_distance(new, old), i, j)
        for i, new in enumerate(found)
        for j, old in enumerate(known)
        if _could_be(new, old, slack)
    )
    matched: dict[int, int] = {}
    for _, i, j in pairs:
        if i not in matched and j not in matched.values():
            matched[i] = j
    return {i: known[j] for i, j in matched.items()}


def _could_be(new: Tracked, old: Tracked, slack: Any) -> bool:
    if old.covered_through is not None and new.earliest > old.covered_through:
        return False  # it began after the announcement, so the owner has not heard of it
    if new.direction != old.direction:
        return new.model not in _DIRECTED and _overlap(new, old)
    if old.status == "retracted":
        return _overlap(new, old)
    return bool(
        new.prior_date <= old.latest + 2 * slack and old.prior_date <= new.latest + 2 * slack
    )


def _overlap(a: Tracked, b: Tracked) -> bool:
    return bool(a.prior_date <= b.latest and b.prior_date <= a.latest)


def _distance(new: Tracked, old: Tracked) -> tuple[Any, ...]:
    return (
        old.status == "retracted",
        new.direction != old.direction,
        not _overlap(new, old),
        old.event_id is None,  # where two merge, the one that the owner knows lives on
        abs(new.date - old.date),
    )
