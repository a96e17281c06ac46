"""What the weekly message reads."""

from datetime import date

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import Row, rows


def last_raised(db: Connection, kind: str) -> date | None:
    """The last night that raised an alert of a kind."""
    query = (
        "SELECT max(raised_on) FROM messages JOIN message_alerts USING (message_id) WHERE kind = ?"
    )
    last: date | None = db.execute(query, [kind]).fetchall()[0][0]
    return last


def weeks(db: Connection) -> list[Row]:
    """The mean of each watch's last seven days, of the week before, and of the week a year ago.

    An earlier week is taken over the same weekdays, and is null unless it has them all. Left out
    are monthly and slower series, and a page whose values end before those of its site.
    """
    return rows(
        db,
        """
        WITH fitted AS (
            SELECT watch, site, segment, metric, model, last_date FROM outcomes
            WHERE run_id = (SELECT max(run_id) FROM runs) AND status = 'ok'
                AND last_date - first_date < 20 * (observations - 1)
            QUALIFY last_date = max(last_date) OVER (PARTITION BY site)
        )
        SELECT fitted.*, count(*) AS observations, avg(now.value) AS mean,
            if(count(before.value) = count(*), avg(before.value), NULL) AS before,
            if(count(year_ago.value) = count(*), avg(year_ago.value), NULL) AS year_ago
        FROM fitted
        JOIN change_probability AS now ON now.watch = fitted.watch AND now.date > last_date - 7
        LEFT JOIN change_probability AS before
            ON before.watch = now.watch AND before.date = now.date - 7
        LEFT JOIN change_probability AS year_ago
            ON year_ago.watch = now.watch AND year_ago.date = now.date - 364
        GROUP BY ALL ORDER BY mean DESC, fitted.watch
        """,
    )
