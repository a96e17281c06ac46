"""Store what the fits found."""

from collections.abc import Mapping, Sequence

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import from_rows, staged

# One more day nudges every estimate in its fourth digit. A stored regime stands until a figure
# has moved by this share of its own 90% interval, or its start's probability by this much, so
# that the history grows with what changed.
_NEGLIGIBLE = 0.01

_STILL_HOLDS = f"""
    old.watch = new.watch AND old.model = new.model
    AND old.start_date = new.start_date AND old.end_date = new.end_date
    AND old.is_current = new.is_current AND old.observations = new.observations
    AND old.start_earliest IS NOT DISTINCT FROM new.start_earliest
    AND old.start_latest IS NOT DISTINCT FROM new.start_latest
    AND coalesce(abs(old.start_probability - new.start_probability), 0) <= {_NEGLIGIBLE}
    AND coalesce(abs(old.start_certainty - new.start_certainty), 0) <= {_NEGLIGIBLE}
    AND old.aspect IS NOT DISTINCT FROM new.aspect
    AND old.regressor IS NOT DISTINCT FROM new.regressor
    AND map_keys(old.parameters) = map_keys(new.parameters)
    AND greatest(
        abs(old.estimate - new.estimate),
        abs(old.estimate_low - new.estimate_low),
        abs(old.estimate_high - new.estimate_high)
    ) <= {_NEGLIGIBLE} * (new.estimate_high - new.estimate_low)
"""


def revise_regimes(db: Connection, run_id: int, regimes: Sequence[Mapping[str, object]]) -> None:
    """Make these the regimes of their watches. Other watches keep theirs."""
    with staged(db, from_rows(db, "regime_history", regimes)) as tonight:
        db.execute(
            f"""
            UPDATE regime_history AS old SET until_run_id = ?
            WHERE until_run_id IS NULL
                AND watch IN (SELECT watch FROM {tonight})
                AND NOT EXISTS (FROM {tonight} AS new WHERE {_STILL_HOLDS})
            """,
            [run_id],
        )
        db.execute(
            f"""
            INSERT INTO regime_history BY NAME
            SELECT * REPLACE (? AS from_run_id) FROM {tonight}
            ANTI JOIN (FROM regime_history WHERE until_run_id IS NULL) USING (watch, start_date)
            """,
            [run_id],
        )


def drop_change_probability(db: Connection, watches: list[str]) -> None:
    """Make way for these watches' new fits."""
    with staged(db, {"watch": watches}) as refitted:
        db.execute(f"DELETE FROM change_probability WHERE watch IN (FROM {refitted})")


def count_watches(db: Connection) -> dict[str, int]:
    """How many of the last run's watches had each outcome."""
    query = "SELECT status, count(*) FROM watches WHERE is_active GROUP BY ALL ORDER BY 2 DESC, 1"
    return dict(db.execute(query).fetchall())
