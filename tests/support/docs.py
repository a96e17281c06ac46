"""The manual's pages, and the examples in them."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from regimewatch.cli.app import app
from regimewatch.models.simulate import market_pair

ROOT = Path(__file__).parents[2]


def page(name):
    """The text of a page under docs/."""
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    """The fenced examples in one language."""
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(text):
    """Run each shell example, which must succeed, and return what each printed."""
    lines = "".join(blocks(text, "sh")).splitlines()
    results = [CliRunner().invoke(app, shlex.split(line)[1:]) for line in lines]
    assert {line: result.exit_code for line, result in zip(lines, results, strict=True)} == (
        dict.fromkeys(lines, 0)
    )
    return [result.stdout for result in results]


def serve_markets(fred, yahoo):
    today = pd.Timestamp.today().normalize()
    gold, rate = market_pair(1, 1800, {0: -0.6}, start=today - pd.offsets.BDay(1800))
    monthly = rate.resample("MS").mean().iloc[:-1]
    prices = pd.Series(range(300, 300 + len(monthly)), monthly.index)
    yahoo.series["GC=F"] = gold
    fred.series |= {"DFII10": rate, "FEDFUNDS": monthly, "CPIAUCSL": prices}


def shell(command, folder, **variables):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    env = os.environ | {"PATH": path} | variables
    ended = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)
    assert ended.returncode == 0, f"{command}\n{ended.stderr}"
    return ended.stdout
