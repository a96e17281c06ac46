"""The sum of a wide table's columns, and the cause of its move, for an event in several of them.

Such a table does not say what it counts. Were that users, its sum would be no total, so the sum is
not watched: the columns alone decide what is news, and messages call the sum a sum.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date as Date
from functools import cached_property
from statistics import median_low

import numpy as np
import pandas as pd

from regimewatch.models.causes.explaining import Cause, explain
from regimewatch.models.causes.paths import are_paths
from regimewatch.models.cost.loss import cost_of
from regimewatch.models.errors import FitError
from regimewatch.tasks.incidents.events import Event, Site, Sum, Where
from regimewatch.tasks.incidents.rule import Rule
from regimewatch.tasks.incidents.split_sites import LIKELY
from regimewatch.tasks.incidents.state import Label, Tracked
from regimewatch.tasks.prepare.long_tables import around
from regimewatch.tasks.reader import words

_USUAL, _LATELY = 28, 14  # periods, from which the levels before and after are taken
_HISTORY = 120


class WideSite(Site):
    """`causes` holds what is known of each event's, by its id, and is added to."""

    def __init__(
        self,
        rules: Mapping[str, Rule],
        known: Iterable[Tracked],
        as_of: Date,
        causes: dict[str, Sequence[Cause]],
    ) -> None:
        super().__init__(rules, known, as_of)
        self.causes = causes

    def announcements(self, recent: Iterable[Tracked]) -> Iterator[Event]:
        return map(self._with_sum, super().announcements(recent))

    def recoveries(self, ended: Sequence[Tracked], eased: Sequence[Tracked]) -> Iterator[Event]:
        return map(self._with_sum, super().recoveries(ended, eased))

    def _with_sum(self, event: Event) -> Event:
        changes, event_id = event.changes, str(event.changes[0].event_id)
        if len({change.watch for change in changes}) < 2 or self._table is None:
            return event
        # A cell that is not known is no fall.
        total, date = self._table.ffill().sum(axis=1), median_low(c.date for c in changes)
        at, ends = int(total.index.searchsorted(date)), [c.end_date for c in changes if c.end_date]
        is_over = 2 * len(ends) > len(changes)
        values = total.loc[: max(median_low(ends), date) if is_over else None].to_numpy()
        if not 0 < at < len(values):
            return event
        cost = cost_of(values, total.index[: len(values)], at)
        before = float(values[:at][-_USUAL:].mean())
        after = before * values[at:][-_LATELY:].sum() / (cost.expected[-_LATELY:].sum() + 1e-9)
        where = Where(self.causes.get(event_id, []))
        if event.kind == "change":
            where = self._explained(date, total.index[len(values) - 1], changes)
            self.causes.setdefault(event_id, where.causes)
        noun, size = str(self._table.columns.name), len(self._table.columns)
        return replace(event, sum=Sum(noun, size, before, after, cost, is_over, where))

    def _explained(self, date: Label, end: Label, changes: Sequence[Tracked]) -> Where:
        assert self._table is not None
        table, noun = self._table.loc[:end], self._table.columns.name
        first = max(int(table.index.searchsorted(date)) - _HISTORY, 0)
        rows = table.iloc[first:].rename_axis("date").melt(ignore_index=False).reset_index()
        try:
            found = explain(around(rows, "value", [noun], date, end=end), changes[0].sign)
        except FitError:  # too little history
            return Where()
        if found.everywhere:
            return Where([Cause({}, 1.0, found.before, found.after, 1.0, "volume")])
        causes = [cause for cause in found.causes if cause.probability >= LIKELY]
        return Where(causes, found.rest if causes and causes == found.causes else None)

    @cached_property
    def _table(self) -> pd.DataFrame | None:
        """The columns but one of totals, if they are counts of one kind."""
        columns = {}
        for name, rule in self.rules.items():
            job, label = rule.fit.job, name.removeprefix(f"{rule.watch.site}/")
            is_measure = "/" not in label and (words.is_amount(label) or words.is_rate(label))
            if rule.course is None or job.x is not None:
                return None
            if not (is_measure or words.is_total(label)):
                columns[label] = pd.Series(np.asarray(job.y), job.index)
        if len(columns) < max(2, 0.9 * len(self.rules) - 1):
            return None
        noun = "page" if are_paths(list(columns)) else "column"
        return pd.DataFrame(columns).sort_index().rename_axis(columns=noun)
