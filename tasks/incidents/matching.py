"""Which of tonight's changes are the ones that earlier nights saw."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from regimewatch.models.regimes import model_named
from regimewatch.tasks.incidents.state import Tracked


def match(found: Sequence[Tracked], known: Sequence[Tracked], slack: Any) -> dict[int, Tracked]:
    """Pair positions in `found` with known changes, one to one, the likeliest pairs first."""
    pairs = sorted(
        (_distance(found[i], known[j]), i, j)
        for i, j in _near(found, known, 2 * slack)
        if _could_be(found[i], known[j])
    )
    unmatched, matched = dict(enumerate(known)), {}
    for _, i, j in pairs:
        if i not in matched and j in unmatched:
            matched[i] = unmatched.pop(j)
    return matched


def _near(
    found: Sequence[Tracked], known: Sequence[Tracked], reach: Any
) -> Iterator[tuple[int, int]]:
    """The pairs whose intervals lie within `reach`. Those of one fit follow each other in order."""
    for j, old in enumerate(known):
        first = bisect_left(found, old.prior_date - reach, key=lambda new: new.latest)
        last = bisect_right(found, old.latest + reach, key=lambda new: new.prior_date)
        yield from ((i, j) for i in range(first, last))


def _could_be(new: Tracked, old: Tracked) -> bool:
    if old.covered_through is not None and new.earliest > old.covered_through:
        return False  # it began after the announcement, so the owner has not heard of it
    if (new.aspect == "pattern") != (old.aspect == "pattern"):
        return False
    if new.direction != old.direction:
        # A change of trend or noise leaves the estimate level, and its direction to chance.
        undirected = any(model_named(each.model).sizes == "difference" for each in (new, old))
        return undirected and _overlap(new, old)
    return old.status != "retracted" or _overlap(new, old)


def _overlap(a: Tracked, b: Tracked) -> bool:
    return bool(a.prior_date <= b.latest and b.prior_date <= a.latest)


def _distance(new: Tracked, old: Tracked) -> tuple[Any, ...]:
    return (
        old.status == "retracted",
        new.direction != old.direction,
        not _overlap(new, old),
        old.event_id is None,  # where two merge, the one that the owner knows lives on
        abs(new.date - old.date),
        old.changepoint_id,  # a night and a replay hold the known changes in different orders
    )
