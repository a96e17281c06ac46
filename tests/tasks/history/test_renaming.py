"""A series under a new name."""

import pandas as pd
import pytest

from tests.support.nights import Project, visits

PAGES = pd.DataFrame({"home": visits((100, 500)), "blog/post": visits((100, 90))})
STORED = "SELECT series, count(*) FROM observations GROUP BY ALL ORDER BY ALL"


def table(name, files="blog/*.csv", more='columns = "*"'):
    return f'[series.{name}]\nfiles = "{files}"\n{more}\n'


@pytest.fixture
def project(tmp_path):
    """Its only export has been read, and deleted."""
    project = Project(tmp_path, table("blog"))
    project.export(PAGES[:80])
    project.night("2024-03-25")
    (tmp_path / "blog/export.csv").unlink()
    return project


@pytest.mark.parametrize("files", ["blog/*.csv", "blog"])
def test_the_history_goes_with_the_name(project, files):
    project.config.write_text(table("site", files))
    project.export(PAGES[75:], "blog/later.csv")
    summary = project.night("2024-04-15")
    assert (summary.problems, summary.messages) == ([], [])
    assert "site reads what blog did, so it takes over that history." in summary.notes
    assert project.sql(STORED) == [("site/blog/post", 100), ("site/home", 100)]
    assert project.command("forget", "blog/later.csv").returncode == 0
    assert project.sql(STORED) == [("site/blog/post", 80), ("site/home", 80)]


@pytest.mark.parametrize(
    "tables",
    [table("shop", "shop/*.csv"), table("site", more='column = "home"'), table("a") + table("b")],
    ids=["other files", "another column", "two heirs"],
)
def test_a_history_that_nothing_continues_is_named_once_and_kept(project, tables):
    project.config.write_text(tables)
    for times in (1, 0):
        notes = project.night("2024-04-15").notes
        assert sum(note.startswith("blog is no longer") for note in notes) == times
    assert project.sql(STORED) == [("blog/blog/post", 80), ("blog/home", 80)]


def test_a_service_keeps_the_days_that_it_no_longer_gives(tmp_path, fred):
    project = Project(tmp_path, '[series.old]\nfred = "R"\n')
    fred.series["R"] = PAGES.home
    project.night("2024-04-15")
    fred.series["R"] = PAGES.home[50:]
    project.config.write_text('[series.new]\nfred = "R"\n')
    project.night("2024-04-16")
    assert project.sql(STORED) == [("new", 100)]
