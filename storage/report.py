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
        WITH active AS MATERIALIZED (
            -- Release 0.1.0 stored no site.
            SELECT watches.*, coalesce(site, split_part(watch, '/', 1)) AS site, segment
            FROM watches JOIN outcomes USING (watch) WHERE run_id = $run
        ),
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
            SELECT source, stale, period,
                source IN (SELECT subject FROM problems WHERE run_id = $run) AS failed
            FROM source_outcomes LEFT JOIN sources USING (source) WHERE run_id = $run
        )
        SELECT active.*, outline, y.period, regime.* EXCLUDE (watch, model, observations),
            -- By which a page whose values end before those of its site is known.
            max(active.last_date) OVER (PARTITION BY site) AS source_last_date,
            y.stale OR x.stale AS stale, y.failed OR x.failed AS source_failed
        FROM active
        LEFT JOIN (FROM regimes WHERE is_current) AS regime USING (watch)
        LEFT JOIN outlines USING (watch)
        LEFT JOIN health AS y ON y.source = split_part(active.series, '/', 1)
        LEFT JOIN health AS x ON x.source = split_part(active.against, '/', 1)
        ORDER BY watch
        """,
        {"run": run_id},
    )


def sources_of(db: Connection, run_id: int) -> list[Row]:
    """How each source fared in a run, and how many series it has."""
    return rows(
        db,
        """
        SELECT source, last_date, period, stale, changed,
            (SELECT count(*) FROM series WHERE series.source = fared.source) AS series,
            source IN (SELECT subject FROM problems WHERE run_id = $run) AS failed
        FROM source_outcomes AS fared LEFT JOIN sources USING (source)
        WHERE run_id = $run ORDER BY source
        """,
        {"run": run_id},
    )


def incident_parts(db: Connection, days: int) -> list[Row]:
    """The changes that make up each incident which began or ended in its watch's last days."""
    return rows(
        db,
        """
        SELECT part.*, whole.state, segment, metric
        FROM tracked_incidents AS whole
        JOIN (
            SELECT watch, watches.last_date, segment, metric
            FROM watches JOIN outcomes USING (watch)
            WHERE run_id = (SELECT max(run_id) FROM runs)
        ) USING (watch)
        JOIN changepoints AS part USING (incident_id)
        WHERE coalesce(whole.end_date, whole.start_date) > last_date - ?::INTEGER
            AND (part.status <> 'retracted' OR part.changepoint_id = incident_id)
            AND (whole.state <> 'retracted' OR whole.event_id IS NOT NULL)
        ORDER BY part.start_date, part.watch
        """,
        [days],
    )


def expected_of(db: Connection) -> Any:
    """A DataFrame of what was expected and observed on each day of each incident."""
    return db.sql(
        """
        SELECT incident_id, days.date, expected, value
        FROM incident_days AS days JOIN tracked_incidents USING (incident_id)
        JOIN change_probability USING (watch, date) ORDER BY incident_id, days.date
        """
    ).df()


def recent_changes(db: Connection, since: date) -> list[Row]:
    """Likely provisional changes, and those confirmed, recovered or withdrawn since a night."""
    return rows(
        db,
        """
        SELECT changepoints.*, segment, metric
        FROM changepoints JOIN outcomes USING (watch)
        WHERE run_id = (SELECT max(run_id) FROM runs) AND CASE changepoints.status
            WHEN 'provisional' THEN acknowledged_at IS NULL AND probability >= 0.5
            WHEN 'confirmed' THEN greatest(confirmed_on, recovered_on) >= $since
            WHEN 'retracted' THEN retracted_on >= $since AND confirmed_on IS NOT NULL
        END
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


def curves_of(db: Connection, watches: Sequence[str]) -> dict[str, Row]:
    """By watch, arrays of its dates, observations, fitted values and change probability."""
    query = """
        SELECT watch, date, value, against, fitted::DOUBLE AS fitted, probability
        FROM change_probability WHERE watch IN (SELECT unnest(?)) ORDER BY watch, date
    """
    table = db.sql(query, params=[list(watches)]).to_arrow_table()
    columns = {name: table[name].to_numpy() for name in table.column_names[1:]}
    curves, start = {}, 0
    for run in table["watch"].value_counts().to_pylist():  # in the order of their first rows
        end = start + run["counts"]
        curves[run["values"]] = {name: column[start:end] for name, column in columns.items()}
        start = end
    return curves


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
