"""A page that exports stop listing, through whole nights."""

import pandas as pd
import pytest

from tests.support.nights import Project, visits

SETTINGS = """
[series.site]
files = "site/*.csv"
split_by = "Page path"

[watch.site]
series = "site"
"""
LEVELS = {"/pricing": 270, "/a": 400, "/b": 200, "/c": 100, "/d": 30}
VIEWS = pd.DataFrame({p: visits((100, n), seed=n) for p, n in LEVELS.items()}).rename_axis(
    columns="Page path"
)


def export(project, first, end, pages=LEVELS, ranked=False):
    """As GA4 writes it. Rows that are ranked, and stop above 1, may have been cut."""
    rows = VIEWS.iloc[first:end][list(pages)].stack().rename("Views").reset_index()
    start, last = (f"{day:%Y%m%d}" for day in rows["Date"].iloc[[0, -1]])
    rows = rows.sort_values("Views", ascending=False) if ranked else rows
    rule = "# " + "-" * 40
    remarks = f"{rule}\n# Pages\n# Start date: {start}\n# End date: {last}\n{rule}\n"
    (project.folder / "site").mkdir(exist_ok=True)
    path = project.folder / "site" / f"{first}-{len(pages)}.csv"
    path.write_text(remarks + rows.to_csv(index=False, date_format="%Y%m%d"))


def night(project, days):
    messages = project.night(VIEWS.index[days - 1].date()).messages
    return {(alert.kind, alert.watch) for message in messages for alert in message.alerts}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, SETTINGS)


def test_a_page_that_a_complete_export_leaves_out_has_an_outage_until_it_is_back(project):
    export(project, 0, 70)
    assert night(project, 70) == set()
    export(project, 70, 77, list(LEVELS)[1:])
    assert ("outage", "site//pricing") in night(project, 77)
    export(project, 77, 91)
    assert ("recovery", "site//pricing") in night(project, 91)
    query = "SELECT kind, state, end_date - start_date, lost FROM tracked_incidents"
    [(*incident, lost)] = project.sql(f"{query} WHERE watch = 'site//pricing'")
    assert incident == ["outage", "recovered", 6] and lost == pytest.approx(7 * 270, rel=0.1)
    turns = project.sql(
        "SELECT turn FROM incident_history SEMI JOIN "
        "(FROM tracked_incidents WHERE watch = 'site//pricing') USING (incident_id) ORDER BY as_of"
    )
    assert turns == [("began",), ("recovered",)]


def test_a_page_that_a_cut_export_leaves_out_is_missing_once(project):
    export(project, 0, 70)
    night(project, 70)
    export(project, 70, 84, list(LEVELS)[1:], ranked=True)
    told = night(project, 77)
    assert ("missing", "site//pricing") in told and "outage" not in dict(told)
    assert "missing" not in dict(night(project, 84))
    export(project, 84, 91)
    assert ("recovery", "site//pricing") in night(project, 91)


def test_a_section_whose_export_comes_later_is_neither_out_nor_missing(project):
    export(project, 0, 70, ["/pricing", "/d"])
    export(project, 0, 70, ["/a", "/b", "/c"])
    night(project, 70)
    export(project, 70, 77, ["/a", "/b", "/c"])
    assert night(project, 77) == set()
