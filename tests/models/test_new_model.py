"""A model is one file: dropped among the others, it gets a night, an alert and a report."""

import sys

import pytest

from regimewatch.models import regimes
from tests.support.nights import BLOG, Project, visits

TOY = """
import jax.numpy as jnp
import numpy as np

from regimewatch.models.model import Alerting, Bar, Description, Inputs, Model, Statistics
from regimewatch.models.numerics.spans import interval
from regimewatch.models.numerics.windows import totals


def inputs(job):
    return Inputs(np.log(job.y) * 10, job.y, min_length=2, log_odds=-9.0)


def statistics(y, x, flavour):
    return Statistics.single((jnp.arange(len(y), dtype=float), totals(jnp.nan_to_num(y))))


def evidence(start, end):
    count, total = jnp.maximum(end[0] - start[0], 1), end[1] - start[1]
    return total**2 / count / 2 - jnp.log(count) / 2


def describe(job, spans, extras, candidate):
    mean = spans.mean(job.y)
    return Description(interval(mean, mean / 100, spans.lengths), spans.spread(mean), 0.0, 1)


MODEL = Model(
    inputs, statistics, evidence, describe,
    estimate="Toy height", caveat="It is only a toy.",
    alerting=Alerting(fall=Bar(0.9, observations=12)),
)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(TOY)
    monkeypatch.setattr(regimes, "__path__", [*regimes.__path__, str(tmp_path)])
    monkeypatch.setenv("REGIMEWATCH_CACHE", str(tmp_path / "cache"))
    yield
    sys.modules.pop(f"{regimes.__name__}.toy", None)


def test_a_toy_model_gets_a_night_an_alert_and_a_report(toy, tmp_path):
    project = Project(tmp_path / "site", BLOG + 'model = "toy"')
    project.export(visits((91, 1000), (30, 400)))
    assert project.night("2024-03-25").problems == []
    assert project.night("2024-04-08").messages == []  # its own bar asks for twelve days
    summary = project.night("2024-04-15")
    [message] = summary.messages
    assert "blog fell from 1,005 to 397 on 1 Apr 2024" in message.body
    assert project.sql("SELECT DISTINCT model FROM regimes") == [("toy",)]
    report = summary.report.read_text(encoding="utf-8")
    assert "Toy height" in report
    assert "It is only a toy." in report
