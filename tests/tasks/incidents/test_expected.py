"""What an incident's loss is measured against is stored, day by day."""

import pytest

from tests.support.nights import Project, visits

SUMS = """
    SELECT min(date)::VARCHAR, max(date)::VARCHAR, count(*), sum(expected - value) / any_value(lost)
    FROM incident_days JOIN tracked_incidents USING (incident_id)
    JOIN change_probability USING (watch, date)
"""


def test_the_days_add_up_to_the_loss_each_night_and_end_with_the_incident(tmp_path):
    project = Project(tmp_path)
    project.export(visits((200, 1000), (20, 400), (30, 1000)))
    project.night("2024-07-10")
    project.night("2024-07-28")
    assert project.sql(SUMS) == [("2024-07-19", "2024-07-28", 10, pytest.approx(1))]
    project.night("2024-09-05")
    assert project.sql(SUMS) == [("2024-07-19", "2024-08-07", 20, pytest.approx(1))]
