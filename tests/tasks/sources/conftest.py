from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd
import pytest

from regimewatch.tasks.sources.analytics import client

TODAY = date(2025, 3, 1)
SITES = {
    "ga4": "123",
    "search_console": "sc-domain:example.com",
    "plausible": "example.com",
    "matomo": 7,
    "wikipedia": "en.wikipedia/Gold",
}
DEVICES = ["desktop", "mobile-web"]


def traffic(days=60, ahead=20, **dimensions):
    """A count for each day around TODAY and each combination of the dimensions."""
    dates = pd.date_range(TODAY - timedelta(days), periods=days + ahead, unit="s")
    table = pd.DataFrame(product(dates, *dimensions.values()), columns=["date", *dimensions])
    return table.assign(count=np.random.default_rng(0).integers(100, 200, len(table)))


def day(offset):
    return pd.Timestamp(TODAY + timedelta(offset))


class Site:
    """A series from one service, night after night."""

    def __init__(self, observer, key, server):
        self.observer, self.key, self.server = observer, key, server
        server.traffic = traffic(device=DEVICES)
        self.configure()

    def configure(self, **options):
        self.observer.configure(site={self.key: SITES[self.key], **options})

    def night(self, offset=0):
        self.server.today = day(offset).date()
        self.server.requests.clear()
        return self.observer.night(str(self.server.today))["site"]

    def silence(self, *offsets, **labels):
        table = self.server.traffic
        is_hit = table["date"].isin(map(day, offsets))
        for name, label in labels.items():
            is_hit &= table[name] == label
        table.loc[is_hit, "count"] = 0

    def fitted(self):
        """Every series that the night would fit, side by side."""
        return pd.DataFrame(self.observer.loaded()["site"].series)

    def truth(self, last, by=None):
        table = self.server.traffic[self.server.traffic["date"] <= last]
        table = table.assign(series="site/" + table[by] if by else "site")
        return table.pivot_table("count", "date", "series", aggfunc="sum")

    def assert_true(self, by=None):
        fitted = self.fitted()
        assert fitted.to_dict() == self.truth(fitted.index[-1], by).to_dict()


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the services' clients would have slept."""
    slept = []
    monkeypatch.setattr(client, "sleep", slept.append)
    return slept


@pytest.fixture(params=SITES)
def site(request, observer, waits):
    return Site(observer, request.param, request.getfixturevalue(request.param))


def at(*keys):
    return pytest.mark.parametrize("site", keys, indirect=True)
