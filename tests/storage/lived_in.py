"""A project as its owner left it under release 0.1.0: alerts sent, owed and acknowledged, and SQL
of their own. lived_in.sql is the dump of its database, which that release's commands made from
`VISITS` up to `LAST_NIGHT`, with `OWN_SQL` run at the end.
"""

import numpy as np
import pandas as pd

from tests.support.nights import visits

LAST_NIGHT = "2024-04-20"  # day 110
VISITS = pd.DataFrame(
    {
        "acked": visits((60, 1000), (66, 400), seed=1),
        "down": visits((98, 1000), (28, 3), seed=2),  # its alert is still owed
        "hiccup": visits((104, 800), (1, 0), (21, 800), seed=3),
        "mended": visits((70, 600), (12, 5), (44, 600), seed=4),
        "sliding": (
            visits((126, 900), seed=5) * np.interp(range(126), [50, 100], [1, 0.4])
        ).round(),
    }
)
SETTINGS = "".join(
    f'[series.{name}]\nfiles = "blog"\ncolumn = "{name}"\n[watch.{name}]\nseries = "{name}"\n'
    for name in VISITS
)
SETTINGS += '[series.lost]\nfiles = "nowhere/*.csv"\n[alerts.team]\nurl = "${FROZEN_ALERT_URL}"\n'
OWN_SQL = """
    CREATE TYPE mood AS ENUM ('good', 'bad');
    CREATE SEQUENCE launch_ids;
    CREATE TABLE launches (id INTEGER PRIMARY KEY DEFAULT nextval('launch_ids'), how mood);
    INSERT INTO launches (how) VALUES ('bad');
    CREATE INDEX by_watch ON changepoints (watch);
    CREATE VIEW my_falls AS SELECT watch, date, note FROM changepoints WHERE note IS NOT NULL;
    CREATE MACRO twice(x) AS 2 * x;
    ALTER TABLE changepoints ADD COLUMN aspect VARCHAR;
    UPDATE changepoints SET aspect = 'mine' WHERE note IS NOT NULL;
    CREATE TABLE fetched_days AS SELECT 7 AS mine;
"""
