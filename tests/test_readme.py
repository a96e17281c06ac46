"""The README's commands and Python example, run as a new user would, against stand-ins."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.support.docs import ROOT, blocks, serve_markets, shell
from tests.support.nights import visits
from tests.support.webhook import serving

README = (ROOT / "README.md").read_text(encoding="utf-8")
TODAY = pd.Timestamp.today().normalize()
VISITS = visits((60, 1000), (40, 400), start=TODAY - pd.Timedelta(days=100))
FALL = str(VISITS.index[60].date())


def save_ga4_export(folder):
    first, last = VISITS.index[[0, -1]].strftime("%Y%m%d")
    head = f"# Reports snapshot\n\n# Start date: {first}\n# End date: {last}\nNth day,Users\n"
    rows = "".join(f"{day:04},{users}\n" for day, users in enumerate(VISITS))
    folder.mkdir(exist_ok=True)
    (folder / "data-export.csv").write_text(head + rows)


@pytest.mark.slow
def test_the_lines_for_live_data(tmp_path, fred, yahoo, prefect_server):
    serve_markets(fred, yahoo)
    save_ga4_export(tmp_path / "Downloads")
    [lines] = [block for block in blocks(README, "sh") if "regimewatch init" in block]
    for line in lines.replace("~/", "./").splitlines():
        if not line.startswith(("source ", "regimewatch serve")):
            printed = shell(line, tmp_path, **prefect_server)
    assert re.search(rf"blog +{FALL}", printed)
    assert (tmp_path / "regimes.html").exists()

    [url] = re.findall(r'`(url = "json://.*?")`', README)
    with serving() as hook:
        with (tmp_path / "regimewatch.toml").open("a") as settings:
            settings.write("[alerts.team]\n" + re.sub(r"localhost:\d+", hook.address, url))
        shell("regimewatch test-alert", tmp_path)
    assert len(hook.received) == 1


def test_one_file_with_no_set_up(tmp_path):
    save_ga4_export(tmp_path)
    [command] = re.findall(r"`(regimewatch detect .*?)`", README)
    found = json.loads(shell(f"{command} --json", tmp_path))
    assert [change["date"] for change in found["changepoints"]] == [FALL]


def test_the_python_example(tmp_path):
    save_ga4_export(tmp_path)
    [example] = blocks(README, "python")
    assert FALL in subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
