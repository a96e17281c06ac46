"""The examples in docs/python.md and docs/report.md run."""

import re
from dataclasses import fields
from datetime import date
from pathlib import Path

import pytest
from matplotlib import pyplot

import regimewatch as rw
from regimewatch.models.options import Options
from regimewatch.tasks.demo import write_data
from tests.support.docs import blocks, page, run_commands

PYTHON = page("python.md")


@pytest.fixture
def simulated(tmp_path, monkeypatch):
    write_data(tmp_path, date(2026, 6, 1))
    monkeypatch.chdir(tmp_path / "simulated")


def test_the_detect_commands_run_and_print_the_table_shown(simulated):
    printed, *_ = run_commands(PYTHON)
    [shown] = blocks(PYTHON, "text")
    assert printed.splitlines()[2].split() == shown.splitlines()[2].split()
    assert Path("blog.png").exists()


def test_the_python_examples_run_and_their_fields_exist(simulated):
    names = {}
    exec("\n".join(blocks(PYTHON, "python")), names)
    pyplot.close("all")
    assert len(names["result"].regimes) == 3

    functions, options, result = (
        re.findall(r"^\| `(?:rw\.)?(\w+)", part, re.M) for part in PYTHON.split("### ")
    )
    assert {*functions, "Result"} == set(rw.__all__)
    assert options == [field.name for field in fields(Options)]
    assert set(result) <= set(dir(names["result"]))


def test_the_report_commands_run(eventful, monkeypatch):
    monkeypatch.chdir(eventful.folder)
    assert run_commands(page("report.md"))[-1] == "Report: blog.html\n"


def test_the_examples_of_causes_and_costs_run(simulated):
    causes = page("causes.md")
    latest, rate, cost = run_commands(causes)
    assert "From 2026-05-18" in latest and "Organic Search on mobile explains" in latest
    assert "orders out of sessions" in rate and "visits lost" in cost
    names = {}
    exec("\n".join(blocks(causes, "python")), names)
    assert names["causes"]["segment"].tolist() == [
        {"channel": "Organic Search", "device": "mobile"}
    ]
