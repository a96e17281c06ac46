"""The demo finds what it says it simulated, on whichever day it is run."""

import re
from datetime import date, timedelta

import pytest

from regimewatch.cli.common import TEMPLATES
from regimewatch.tasks.demo import write_data
from tests.support.nights import Project


# The fall lands on Christmas, in spring and in summer; the days are a Sunday, Monday and Friday.
@pytest.mark.parametrize("today", [date(2025, 1, 12), date(2025, 5, 5), date(2025, 8, 15)], ids=str)
def test_the_demo_finds_its_changes_and_alerts_once_for_each(tmp_path, today):
    project = Project(tmp_path, (TEMPLATES / "demo.toml").read_text(encoding="utf-8"))
    demo = write_data(tmp_path, today)
    first, later = project.night(demo.first_night), project.night(today)
    assert (first.problems, first.messages, later.problems) == ([], [], [])
    blog, shop = later.messages
    assert "simulated_blog fell" in blog.title and "Sessions on simulated_shop fell" in shop.title
    assert "Organic Search on mobile explains" in shop.text and "Release 4.2" in shop.text

    stated = re.findall(r"\d{4}-\d\d-\d\d", " ".join(demo.truth))
    found = project.sql(
        "SELECT date FROM changepoints WHERE site <> 'simulated_shop' ORDER BY date"
    )
    for truth, (day,) in zip(sorted(stated), found, strict=True):
        assert abs(day - date.fromisoformat(truth)) <= timedelta(days=4)
