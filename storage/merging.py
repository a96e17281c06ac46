"""Merge overlapping exports into `observations`."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from regimewatch.storage.connection import Connection
from regimewatch.storage.exports import LIVE, Export, arriving, record_arrivals, values_of
from regimewatch.storage.observations import revise, withdrawals
from regimewatch.storage.tables import staged

# Tools revise their counts a little. Another site, filter or metric moves most of them.
MOST_DIFFER_BY = 0.05
TOGETHER_DIFFER_BY = 0.2


class Disagreement(NamedTuple):
    """Why an export was held: how it compares on the whole periods that were already stored."""

    export: Export
    first: date
    last: date
    mean: float
    stored_mean: float
    difference: float  # the sum of the absolute differences, as a share of the values


def merge(
    db: Connection, exports: Sequence[Export], run_id: int | None
) -> tuple[Counter[str], list[Disagreement]]:
    """Merge at most one export for each source. Gives the changes by source, and what was held."""
    with arriving(db, exports, run_id) as ids:
        by_id = dict(zip(ids, exports, strict=True))
        held = {
            export_id: Disagreement(by_id[export_id], *comparison)
            for export_id, *comparison in db.sql(_DISAGREEING).fetchall()
            if not by_id[export_id].is_trusted
        }
        db.execute("DELETE FROM arrivals WHERE export_id IN (SELECT unnest(?))", [list(held)])
        record_arrivals(db)
        return revise(db, _winners(_CONTENDING), run_id), list(held.values())


def rebuild(db: Connection, sources: Sequence[str], run_id: int | None) -> Counter[str]:
    """Merge these sources afresh from the exports that count."""
    if not sources:
        return Counter()
    with staged(db, {"source": sources}) as rebuilt:
        exports = f"(FROM {LIVE} SEMI JOIN {rebuilt} USING (source))"
        # Values that no export gives any longer are left with the NULL, which withdraws them.
        nulls = withdrawals(rebuilt)
        return revise(db, _winners(f"{_ranked(values_of(exports))} {_unranked(nulls)}"), run_id)


def _ranked(values: str) -> str:
    return f"""
        SELECT source, series, date, value, rank, holds_counts AND date = first_date AS is_first
        FROM ({values}) JOIN {LIVE} USING (export_id)
    """


def _unranked(values: str) -> str:
    return f"UNION ALL SELECT *, 0, false FROM ({values})"


def _winners(candidates: str) -> str:
    # An export may start part of the way through its first day, which so never lowers a count.
    return f"""
        SELECT source, series, date,
            if(arg_max(is_first, rank), max(value), arg_max(value, rank)) AS value
        FROM ({candidates}) GROUP BY source, series, date
    """


# An arrival contends with the exports that outrank it, and with what is stored on its first day.
_OUTRANKING = f"""(
    SELECT old.* FROM {LIVE} AS old JOIN (FROM {LIVE} SEMI JOIN arrivals USING (export_id)) AS new
    ON old.source = new.source AND old.rank > new.rank AND old.first_date <= new.last_date
)"""
_STORED_ON_FIRST_DAYS = f"""
    SELECT source, series, date, value FROM observations JOIN series USING (series)
    SEMI JOIN (FROM arrivals UNION ALL BY NAME FROM {_OUTRANKING}) AS e
    ON e.source = series.source AND date = first_date
"""
_CONTENDING = f"""
    FROM (
        {_ranked(f"FROM arriving_values UNION ALL {values_of(_OUTRANKING)}")}
        {_unranked(_STORED_ON_FIRST_DAYS)}
    ) SEMI JOIN (SELECT source AS own, first_date, last_date FROM arrivals)
    ON source = own AND date BETWEEN first_date AND last_date
"""

# An export's first period may be partial, and its last one and the day before still growing.
_SETTLED = "date > e.first_date AND date < e.last_date - 1"
_DISAGREEING = f"""
    WITH compared AS (
        SELECT export_id, source, date, new.value AS new, old.value AS old,
            greatest(abs(new.value), abs(old.value)) AS size,
            -- One visit more or fewer says nothing, however small the site.
            if(holds_counts AND abs(new.value - old.value) <= 1, 0, abs(new.value - old.value))
                AS gap
        FROM arrivals AS e JOIN arriving_values AS new USING (export_id)
        JOIN observations AS old USING (series, date) WHERE {_SETTLED}
    ), settled AS (
        FROM (SELECT DISTINCT source, date FROM compared) AS c
        SEMI JOIN {LIVE} AS e ON c.source = e.source AND {_SETTLED}
    )
    SELECT export_id, min(date), max(date), avg(new), avg(old), sum(gap) / sum(size) AS difference
    FROM compared SEMI JOIN settled USING (source, date) WHERE size > 0 GROUP BY export_id
    HAVING difference > {TOGETHER_DIFFER_BY} OR avg((gap > {MOST_DIFFER_BY} * size)::INTEGER) > 0.5
"""
