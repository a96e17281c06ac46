"""What happens between the batches, whichever placement carries them."""

import pytest

from regimewatch.flows import placement
from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.tasks.prepare.batches import Batch, PlacementError, fit_packed
from regimewatch.tasks.prepare.jobs import prepare
from regimewatch.tasks.settings.running import Fitting
from tests.support.nights import visits


@pytest.mark.parametrize("retries", [0, 1])
def test_only_failed_batches_are_sent_again_and_the_order_is_kept(monkeypatch, retries):
    starts = [30, 40, 50, 60, 70]
    jobs = [prepare(visits((at, 500), (120 - at, 900)), None, Options()) for at in starts]
    sent = []

    def send(batches, settings):
        sent.append(len(batches))
        return [PlacementError("Lost.") if n == 1 else fit_packed(b) for n, b in enumerate(batches)]

    monkeypatch.setitem(placement._ELSEWHERE, "dask", (send, 2))
    settings = Fitting(placement="dask", scheduler="unused", retries=retries, fallback="none")
    results = placement.place(Batch(jobs), settings).results
    found = [str(r) if isinstance(r, FitError) else r.boundaries[0].at for r in results]
    if retries:
        assert (sent, found) == ([3, 1], starts)
    else:
        assert (sent, found) == ([3], [30, 40, *["Fitting on dask failed. Lost."] * 2, 70])
