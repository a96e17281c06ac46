"""An event in several columns of a wide table, told of their sum."""

from typing import NamedTuple

from regimewatch.tasks.incidents.events import Sum
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import incidents, wording
from regimewatch.tasks.present.costs import loss_words, rounded_loss
from regimewatch.tasks.present.segments import cause_words, traced_back, traced_words
from regimewatch.tasks.present.subjects import inert

_PLAIN = 0.05  # a sum that moved less does not lead the message


class Told(NamedTuple):
    title: str
    summary: str
    details: list[str]


def with_sum(told: Told, whole: Sum, first: Tracked, date: str, is_return: bool) -> Told:
    """What is `told` of the columns, led by their sum, its cause and its cost."""
    causes, rest, _ = whole.where
    moved = whole.after / max(whole.before, 1e-9) - 1
    if not whole.before or moved * first.sign < _PLAIN:
        where = traced_back(causes) if is_return else traced_words(causes, rest, None, {})
        return told._replace(details=[inert(where, 600), *told.details])
    subject = f"The sum of the {whole.size:,} {whole.noun}s of {inert(first.site)}"
    cost = ""
    if rounded_loss(*whole.cost[1:])[0] * first.sign < 0:
        cost = f"{loss_words(*whole.cost[1:], so_far=not whole.is_over)}."
    if is_return:
        where = traced_back(causes)
        title = f"{subject} {'is back down' if first.sign > 0 else 'has recovered'}"
        title = title if whole.is_over or first.sign > 0 else f"{subject} has partly recovered"
        summary = f"{title} from {incidents.name(first)}."
    else:
        where = cause_words(causes, rest, whole.where.everywhere, first.sign < 0) or told.summary
        title = wording.headline(subject, first.model, whole.before, whole.after)
        before, after = wording.apart(whole.before, whole.after)
        unit = f" a {first.period}" if first.period else ""
        summary = f"{title}, from {before} to {after}{unit}, around {date}."
    return Told(title, summary, [inert(where, 600), cost, *told.details])
