"""What users add to the file, even to Regimewatch's own tables, does no harm and is kept."""

import duckdb

from regimewatch.storage.database import writing
from regimewatch.storage.migrations import own_tables
from regimewatch.tasks.config import load_settings
from regimewatch.tasks.history import corrections
from tests.support.nights import BLOG, Project, visits

DROP = visits((80, 1000), (40, 400))


def test_a_column_added_to_every_table(tmp_path, hook):
    project = Project(tmp_path, BLOG + f'[alerts.team]\nurl = "{hook.url}"\n')
    project.export(DROP[:75])
    project.night("2024-03-16")
    with duckdb.connect(project.database) as db:
        for table in own_tables(db):
            db.execute(f"ALTER TABLE {table} ADD COLUMN mine VARCHAR DEFAULT 'kept'")
    project.export(DROP[70:] + 1, "blog/later.csv")
    project.config.write_text(project.config.read_text() + '[series.new]\nfiles = "blog"\n')
    assert project.night("2024-04-28").problems == []
    assert any("blog fell" in post["title"] for post in hook.received)
    with writing(project.database) as db:
        for correct in (corrections.forget, corrections.accept):
            correct(db, load_settings(project.config).series, tmp_path, tmp_path / "blog/later.csv")
    assert project.night("2024-04-29").problems == []
    assert project.sql("SELECT mine FROM runs WHERE run_id = 1") == [("kept",)]
