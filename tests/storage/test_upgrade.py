"""The first nights after an upgrade from release 0.1.0."""

from pathlib import Path

import duckdb
import pandas as pd
import pytest

from regimewatch.storage.connection import connect
from regimewatch.storage.database import writing
from tests.storage.lived_in import LAST_NIGHT, SETTINGS, VISITS
from tests.support.clients import Client
from tests.support.nights import Project

RENAMED = {"fetched_days": "my_fetched_days", "changepoints.aspect": "my_aspect"}


@pytest.fixture
def project(tmp_path, hook, monkeypatch):
    monkeypatch.setenv("FROZEN_ALERT_URL", hook.url)
    project = Project(tmp_path, SETTINGS)
    with connect(project.database) as db:
        db.execute(Path(__file__).with_name("lived_in.sql").read_text(encoding="utf-8"))
    return project


def test_every_value_comes_through(project):
    with connect(project.database) as db:
        names = db.sql("SELECT table_name FROM duckdb_tables()").fetchall()
        tables = {
            name: db.sql(f"FROM {name}").df() for (name,) in names if name != "schema_version"
        }
    with writing(project.database):
        pass
    with duckdb.connect(project.database) as db:
        for name, before in tables.items():
            columns = [RENAMED.get(f"{name}.{column}", column) for column in before]
            after = db.sql(f"FROM {RENAMED.get(name, name)}").df()[columns]
            pd.testing.assert_frame_equal(after.set_axis(before.columns, axis=1), before)
        added = db.execute("INSERT INTO launches (how) VALUES ('good') RETURNING twice(id)")
        assert added.fetchall() == [(4,)]


def test_what_is_owed_is_sent_and_nothing_old_is_announced(project, hook):
    owed = project.sql(
        "SELECT body FROM messages JOIN deliveries USING (message_id) "
        "WHERE sent_at IS NULL ORDER BY position"
    )
    acked = project.sql("SELECT watch, note FROM my_falls")
    assert owed and acked == [("acked", "paywall")]
    first, *later = pd.date_range(LAST_NIGHT, periods=12)[1::2]
    project.export(VISITS)
    with Client(project.database):  # the upgrade, too, can wait for a client
        upgrade = project.night(first.date())
    assert sum("your own" in note for note in upgrade.notes) == len(RENAMED)
    for summary in (upgrade, *(project.night(night.date()) for night in later)):
        assert (summary.messages, [subject for subject, _ in summary.problems]) == ([], ["lost"])
    assert [(post["message"],) for post in hook.received] == owed
    assert project.sql("SELECT watch, note FROM my_falls") == acked
    assert project.sql("SELECT watch FROM changepoints WHERE my_aspect = 'mine'") == [("acked",)]
