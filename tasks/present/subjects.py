"""What a message calls a watch, in text that no chat service takes for markup."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from regimewatch.models.regimes import model_named
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.prepare.watches import Watch
from regimewatch.tasks.present.segments import label, located, segment_words
from regimewatch.tasks.reader import words

# Chat services differ in what they escape, so markup becomes its full-width twin, which is text
# everywhere. An underscore inside a word formats nothing, and names are full of them.
_MARKUP = re.compile(r"[@<>*`~|\[\]\\#]|(?<![^\W_])_|_(?![^\W_])")
_FULL_WIDTH = ord("＠") - ord("@")
_PLURALS = {" has ": " have ", " is back": " are back", " its usual": " their usual"}


class Subject(NamedTuple):
    """Such as "Sessions on shop", whose levels are "a day" and whose loss is in "sessions"."""

    name: str
    metric: str = ""
    unit: str = ""
    is_plural: bool = False

    def agreed(self, sentence: str) -> str:
        """A sentence about it, with its verbs in the plural if it is."""
        start, name, rest = sentence.partition(self.name)
        for singular, plural in _PLURALS.items() if self.is_plural and not start else ():
            rest = rest.replace(singular, plural, 1 if singular in rest[:30] else 0)
        return start + name + rest

    @property
    def inside(self) -> str:
        """The name, in the middle of a sentence."""
        return self.name[0].lower() + self.name[1:] if self.metric else self.name


def subject_of(change: Tracked, watch: Watch | None) -> Subject:
    """For a message."""
    columns, segment = (watch.metrics, watch.segment) if watch else ((), None)
    return named(change, columns, segment, lambda text: inert(text, 200))


def named(
    change: Tracked,
    columns: Sequence[str],
    segment: Mapping[str, str] | None,
    escaped: Callable[[str], str] = str,
) -> Subject:
    """With its metric, if it is of traffic and that has a name, and its segment in words."""
    model, part = model_named(change.model), change.watch.removeprefix(f"{change.site}/")
    if segment is None and part.startswith("/"):  # a wide table's column that is a path
        segment = {"page": part}
    metrics = list(map(_metric, columns)) if model.combine == "sum" else []
    if metrics == [change.watch.casefold()]:  # the watch's name says it all, as in a replay
        metrics = []
    if model.is_ratio and len(columns) == 2 and change.watch == columns[0] != change.site:
        return Subject(escaped(" out of ".join(columns)), escaped(metrics[0]))  # as in a replay
    unit = f" a {change.period}" if change.period and metrics and not model.is_ratio else ""
    if not metrics or not all(metrics) or (change.watch != change.site and segment is None):
        name = f"{change.site}, for {segment_words(segment)}," if segment else change.watch
        return Subject(escaped(name), "", unit, name.endswith("s") and words.is_amount(name))
    what = "the ratio of {} to {}".format(*metrics) if len(metrics) > 1 else metrics[0]
    name = f"{what[0].upper()}{what[1:]} on {change.site}"
    name = f"{name} {located(segment)}" if segment else name
    return Subject(escaped(name), escaped(metrics[0]), unit, len(metrics) == 1 and what[-1] == "s")


def inert(text: str, limit: int = 120) -> str:
    """Users' text on one line, unable to mention anyone or to format anything."""
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    visible = "".join(" " if unicodedata.category(c)[0] in "CZ" else c for c in shown)
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _FULL_WIDTH), visible)


def _metric(column: str) -> str:
    """Nothing for a name such as "value", which says less than the watch's own."""
    if words.metric(column) in (words.Metric.VALUE, words.Metric.PRICE) or column.startswith(
        "column "
    ):
        return ""
    return re.sub(r"^(nb |ga:|screen )", "", label(column))
