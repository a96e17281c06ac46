"""The two walks, followed line by line as a new user would. FRED and Yahoo are stand-ins."""

import re
import shutil

import pytest

from regimewatch.models.simulate import market_pair
from tests.support.docs import ROOT, blocks, page, serve_markets, shell

TRAFFIC, GOLD = page("walks/traffic.md"), page("walks/gold.md")


def follow(walk, clone, **variables):
    """Add each piece of settings and run each command. Gives what the commands printed."""
    folder, printed = clone, []
    for language, text in re.findall(r"```(toml|sh)\n(.*?)```", walk, re.DOTALL):
        if language == "toml":
            with (folder / "regimewatch.toml").open("a") as settings:
                settings.write(text)
            continue
        for line in text.splitlines():
            if line.startswith("cd "):
                folder /= line.removeprefix("cd ")
            elif not line.startswith("source "):
                printed.append(shell(line, folder, **variables))
    return printed


def figures_aside(text):
    """With its words and its dates, but not the estimates that a better model would move."""
    return re.sub(r"\d+,\d+|\d+%", "N", text)


@pytest.mark.slow
def test_from_traffic_to_an_explained_alert(tmp_path, prefect_server):
    shutil.copytree(ROOT / "docs/walks", tmp_path / "docs/walks")
    *_, first, alert, recovery, incidents = follow(TRAFFIC, tmp_path, **prefect_server)
    assert "No new alert." in first
    for printed, shown in zip((alert, recovery), blocks(TRAFFIC, "text"), strict=True):
        assert printed.count("\nAlert: ") == 1
        assert figures_aside(shown) in figures_aside(printed)
    assert re.search(r"shop +recovered +2025-10-08 +2025-10-23", incidents)


def test_the_walk_shows_the_sample_and_the_readme_the_walks_alert():
    [head], [alert, _] = blocks(TRAFFIC, "csv"), blocks(TRAFFIC, "text")
    assert page("walks/shop.csv").startswith(head)
    assert alert.startswith(blocks(page("../README.md"), "text")[0])


@pytest.mark.slow
def test_gold_and_real_rates(tmp_path, fred, yahoo, prefect_server):
    serve_markets(fred, yahoo)
    days = yahoo.series["GC=F"].index
    fred.series["DTWEXBGS"] = market_pair(2, len(days), {0: 0})[0].set_axis(days)
    *_, first, regimes, eras, drivers, slopes = follow(GOLD, tmp_path, **prefect_server)
    assert all("No new alert." in night for night in (first, eras, drivers))
    assert re.search(r" -0\.[56]", regimes)
    assert eras.count("\ngold_eras ") == 2
    assert "slope_real_yield" in slopes and "slope_dollar" in slopes
