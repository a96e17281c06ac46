"""What the report reads."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import Row, rows


def active_watches(db: Connection, run_id: int) -> list[Row]:
    """Each watch with its current regime, its sources' state, and a year of its fit by week."""
    return rows(
        db,
        """
        WITH active AS MATERIALIZED (FROM watches WHERE is_active),
        outlines AS (
            SELECT watch, list(fitted ORDER BY weeks_ago DESC) AS outline
            FROM (
                SELECT watch, (last_date - date) // 7 AS weeks_ago, arg_max(fitted, date) AS fitted
                FROM change_probability JOIN active USING (watch)
                WHERE last_date - date <= 366 AND isfinite(fitted) GROUP BY ALL
            )
            GROUP BY watch
        ),
        health AS (
            -- A source that has never given a value has no series, and goes by its own name.
            SELECT coalesce(series, source) AS series, source, stale,
                source IN (SELECT subject FROM problems WHERE run_id = $run) AS failed
            FROM source_outcomes LEFT JOIN series USING (source) WHERE run_id = $run
        )
        SELECT active.*, outline, regime.* EXCLUDE (watch, model, observations),
            -- By which a page whose values end before those of its site is known.
            max(active.last_date) OVER (PARTITION BY y.source, split_part(watch, '/', 1))
                AS source_last_date,
            y.stale OR x.stale AS stale, y.failed OR x.failed AS source_failed
        FROM active
        LEFT JOIN (FROM regimes WHERE is_current) AS regime USING (watch)
        LEFT JOIN outlines USING (watch)
        LEFT JOIN health AS y ON y.series = active.series
        LEFT JOIN health AS x ON x.series = active.against
        ORDER BY watch
        """,
        {"run": run_id},
    )


def stale_sources(db: Connection, run_id: int) -> list[Row]:
    """The sources whose data was too old in a run."""
    query = "SELECT source, last_date FROM source_outcomes WHERE run_id = ? AND stale ORDER BY 1"
    return rows(db, query, [run_id])


def open_changes(db: Connection, since: date) -> list[Row]:
    """The changes that are provisional, the falls of the last year that have not recovered, and
    what was confirmed, recovered or withdrawn since a night."""
    return rows(
        db,
        """
        SELECT changepoints.*
        FROM changepoints JOIN watches USING (watch)
        WHERE is_active AND (CASE changepoints.status
            WHEN 'provisional' THEN acknowledged_at IS NULL
            WHEN 'confirmed' THEN greatest(confirmed_on, recovered_on) >= $since
            WHEN 'retracted' THEN retracted_on >= $since AND confirmed_on IS NOT NULL
        END OR (
            incident_id = changepoint_id AND changepoints.status <> 'retracted'
            AND direction = 'down' AND end_date IS NULL AND start_date > last_date - 364
            AND level_after < 0.9 * level_before AND acknowledged_at IS NULL
        ))
        ORDER BY date DESC, watch
        """,
        {"since": since},
    )


def regimes_of(db: Connection, watches: Sequence[str]) -> list[Row]:
    """The regimes of some watches, in order."""
    query = (
        "FROM regime_history WHERE until_run_id IS NULL AND watch IN ? ORDER BY watch, start_date"
    )
    return rows(db, query, [list(watches)])


def curves_of(db: Connection, watches: Sequence[str]) -> Any:
    """A DataFrame of some watches' observations, fitted values and change probability."""
    query = "FROM change_probability WHERE watch IN ? ORDER BY watch, date"
    return db.execute(query, [list(watches)]).df()


def beliefs_of(db: Connection, watches: Sequence[str], each: int) -> list[Row]:
    """Each watch's latest changes that have a story, with what was believed on each night."""
    return rows(
        db,
        """
        WITH histories AS (
            SELECT changepoint_id, list(history ORDER BY as_of, rowid) AS history
            FROM changepoint_history AS history
            SEMI JOIN (FROM changepoints WHERE watch IN $watches) USING (changepoint_id)
            GROUP BY changepoint_id
        )
        FROM changepoints JOIN histories USING (changepoint_id)
        WHERE first_seen > (SELECT min(as_of) FROM runs) OR status <> 'baseline'
            OR acknowledged_at IS NOT NULL
        QUALIFY row_number() OVER (
            PARTITION BY watch ORDER BY status = 'retracted' AND confirmed_on IS NULL, date DESC
        ) <= $each
        ORDER BY date DESC
        """,
        {"watches": list(watches), "each": each},
    )
