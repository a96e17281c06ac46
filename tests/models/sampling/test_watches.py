"""Each method in a night: stored like any other result."""

import json

import pandas as pd

from tests.models.sampling.test_first_value import series
from tests.models.sampling.test_gradual import pair
from tests.models.sampling.test_variational import COUNTS
from tests.support.nights import Project

SETTINGS = """
[series]
y = { files = "y.csv" }
x = { files = "x.csv" }
spread = { files = "spread.csv" }
orders = { files = "orders.csv" }

[watch]
blend = { series = "y", against = "x", model = "regression", blocks = 2, method = "nuts" }
memory = { series = "spread", model = "ar1", blocks = 1, method = "nuts" }
rate = { series = "orders", method = "variational" }
"""


def test_a_night_stores_diagnostics_transitions_and_both_ar1_posteriors(tmp_path):
    project = Project(tmp_path, SETTINGS)
    y, x = pair(length=20)
    spread, orders = (
        pd.Series(values, pd.date_range(end="2024-11-30", periods=len(values)))
        for values in (series(10), COUNTS)
    )
    for name, values in {"y": y, "x": x, "spread": spread, "orders": orders}.items():
        project.export(values.rename("Value").rename_axis("Date"), f"{name}.csv")
    assert project.night("2025-01-01").problems == []

    rows = project.sql("SELECT method, converged, diagnostics, notes FROM watches ORDER BY watch")
    methods, converged, diagnostics, notes = zip(*rows, strict=True)
    blend, memory, rate = map(json.loads, diagnostics)
    assert methods == ("nuts", "nuts", "variational") and all(converged)
    assert {"r_hat", "ess", "divergences"} <= blend.keys() & memory.keys() and "elbo" in rate
    assert "was gradual" in notes[0] and "disagree" in notes[1]
    stored = dict(project.sql("SELECT parameter, value FROM regime_parameters"))
    assert 15 < stored["transition_length"] < 25 and stored["rho_stationary"] > 0.8
