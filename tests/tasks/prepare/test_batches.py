"""What travels to workers and back."""

import json
import pickle
from dataclasses import fields, is_dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.tasks.prepare import packing
from regimewatch.tasks.prepare.batches import (
    Batch,
    Fitted,
    PlacementError,
    fit_batch,
    fit_packed,
    pack,
    unpack,
)
from regimewatch.tasks.prepare.jobs import prepare
from tests.support.nights import visits

VERSION = pack(Batch([])).partition(b"\n")[0] + b"\n"


def assert_same(one, other):
    if isinstance(one, pd.Index):
        pd.testing.assert_index_equal(one, other, exact="equiv")
    elif isinstance(one, pd.Series | pd.DataFrame):
        assert one.equals(other)
    elif hasattr(one, "__array__"):
        np.testing.assert_array_equal(one, other, strict=True)
    else:
        assert type(one) is type(other)
        if is_dataclass(one):
            one, other = ([getattr(each, f.name) for f in fields(each)] for each in (one, other))
        if isinstance(one, dict):
            one, other = list(one.items()), list(other.items())
        if isinstance(one, list | tuple):
            for pair in zip(one, other, strict=True):
                assert_same(*pair)
        else:
            assert repr(one) == repr(other)


def test_a_worker_gives_what_this_process_gives():
    counts = visits((60, 1000), (60, 400))
    batch = Batch([prepare(y, None, Options()) for y in (counts, counts[::-1].to_numpy())])
    assert_same(batch, unpack(pack(batch), Batch))
    assert_same(fit_batch(batch), unpack(fit_packed(pack(batch)), Fitted))


def test_values_come_back_as_they_were():
    days = pd.date_range("2024-01-01", periods=2, name="día")
    values = [
        {
            "a\n": (1, 2.0, float("nan"), float("-inf"), None, True),
            date(2024, 1, 1): frozenset("a"),
        },
        [np.float32(1), np.datetime64("2024-01-01"), np.eye(3)[:, :2], np.empty(0, bool), days[0]],
        [days, days, pd.Index(["a", "b"]), pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}, days)],
        FitError("no"),
    ]
    assert_same(values, packing.loads(packing.dumps(values)))


def test_a_batch_from_another_release_is_refused():
    with pytest.raises(PlacementError, match=r"0\.0\.1 sent work"):
        fit_packed(pack(Batch([])).replace(VERSION, b"0.0.1\n"))


def test_a_batch_cannot_run_code(tmp_path):
    proof = tmp_path / "ran"

    class Trap:
        def __reduce__(self):
            return Path.touch, (proof,)

    calls = [
        ["record", "io", "FileIO", ["tuple", str(proof), "w"]],
        ["record", "regimewatch.models.runtime.programs", "Path", str(proof)],
        ["record", "regimewatch.models.regimes", "model_for", None],
        ["array", "O", [1], 0],
    ]
    cut_short = packing.dumps({"jobs": np.ones(3)})[:-1]
    for data in (
        pickle.dumps(Trap()),
        cut_short,
        *(json.dumps(c).encode() + b"\n" * 9 for c in calls),
    ):
        with pytest.raises(ValueError):
            packing.loads(data)
        with pytest.raises(PlacementError, match="damaged"):
            fit_packed(VERSION + data)
    assert not proof.exists()
