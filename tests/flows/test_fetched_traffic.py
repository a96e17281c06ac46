"""A month of nights through the real flow, from GA4's stand-in to a webhook."""

import os
import subprocess
import sys
from collections import Counter
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from tests.support.analytics import Reply
from tests.support.google import TOKEN, key_pair
from tests.support.nights import Project, visits

pytestmark = pytest.mark.slow

SETTINGS = """
[series.site]
ga4 = "123"

[watch.site]
series = "site"

[alerts.team]
url = "{url}"
"""
NIGHTS = """
import sys
from datetime import date
from pathlib import Path
from regimewatch.flows.local import run_nights
dates = list(map(date.fromisoformat, sys.argv[1:]))
summaries = run_nights(Path("regimewatch.toml"), dates, lambda step: None, verbose=True)
assert not any(summary.problems for summary in summaries)
"""


def test_an_outage_and_its_recovery_are_all_that_is_sent(tmp_path, ga4, hook, prefect_server):
    truth = visits((460, 800), start="2024-01-01")
    truth[truth.index.day_of_week > 4] //= 2
    truth["2025-03-11":"2025-03-13"] = 0
    ga4.traffic = pd.DataFrame({"date": truth.index, "count": truth.to_numpy()})
    ga4.script = [None] * 5 + [Reply("", 503), None, Reply("", 429, [("Retry-After", 1)])]
    serve = ga4.serve

    def on_the_night_that_asks(asked):
        ga4.today = date.fromisoformat(asked.body["dateRanges"][0]["endDate"])
        ga4.counted = (0, 0, 0) if ga4.today.day % 7 == 0 else (0, 0.1, 0.6)  # late, or later still
        return serve(asked)

    ga4.serve = on_the_night_that_asks
    project = Project(tmp_path, SETTINGS.format(url=hook.url))
    nights = pd.date_range("2025-03-01", periods=30).strftime("%Y-%m-%d")
    command = [sys.executable, "-c", NIGHTS, *nights]
    ended = subprocess.run(
        command, cwd=tmp_path, env=os.environ | prefect_server, capture_output=True
    )
    assert ended.returncode == 0, ended.stderr

    assert project.sql("SELECT kind FROM alerts ORDER BY sent_at") == [("outage",), ("recovery",)]
    assert len(hook.received) == 2
    stored = project.sql("SELECT value FROM observations ORDER BY date")
    assert [value for (value,) in stored] == list(truth[:"2025-03-27"])
    by_night = Counter(asked.body["dateRanges"][0]["endDate"] for asked in ga4.requests)
    assert Counter(by_night.values()) == {1: 28, 2: 2}

    homes = (tmp_path, Path(prefect_server["PREFECT_HOME"]))
    written = [path.read_bytes() for home in homes for path in home.rglob("*") if path.is_file()]
    everything = b"".join([*written, ended.stdout, ended.stderr, str(hook.received).encode()])
    for secret in (TOKEN, key_pair(0)[0].splitlines()[1]):
        assert secret.encode() not in everything
