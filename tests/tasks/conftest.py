import os
from datetime import date, datetime

import pandas as pd
import pytest
import yfinance
from pydantic import TypeAdapter

from regimewatch.storage.connection import connect
from regimewatch.storage.migrations import migrate
from regimewatch.storage.runs import start_run
from regimewatch.tasks.history import corrections, fetching, loading, storing
from regimewatch.tasks.sources import Sources
from regimewatch.tasks.sources import fred as fred_source
from regimewatch.tasks.sources.base import Unavailable


class Observer:
    """The observing steps of a night, on an open database, without Prefect or fitting."""

    def __init__(self, db, folder):
        self.db, self.folder = db, folder
        self.configure(blog={"files": "*.csv"})

    def configure(self, **tables):
        self.sources = TypeAdapter(Sources).validate_python(tables)

    def write(self, name, values, first=None, saved=None, column="Users"):
        """Save daily values from `first` on, or a dated Series or DataFrame."""
        if first:
            values = pd.Series(values, pd.date_range(first, periods=len(values)))
        path = self.folder / name
        frame = values.to_frame(column) if isinstance(values, pd.Series) else values
        frame.to_csv(path, index_label="Date")
        if saved:
            os.utime(path, (datetime.fromisoformat(f"{saved}T12:00").timestamp(),) * 2)
        return path

    def night(self, as_of=None):
        self.as_of = date.fromisoformat(as_of) if as_of else date.today()
        deliveries = []
        for request in fetching.plan(self.db, self.sources, self.folder, self.as_of):
            try:
                deliveries.append(fetching.fetch(request))
            except Unavailable as error:
                deliveries.append(fetching.failed(request, error))
        run_id = start_run(self.db, self.as_of)
        return {o.name: o for o in storing.store(self.db, deliveries, run_id, self.as_of)}

    def loaded(self):
        return loading.load(self.db, self.sources, self.as_of)

    def fitted(self, series="blog"):
        return self.loaded()[series.partition("/")[0]].series[series]

    def stored(self, series="blog"):
        query = "SELECT value FROM observations WHERE series = ? ORDER BY date"
        return [value for (value,) in self.db.execute(query, [series]).fetchall()]

    def count(self, table):
        return len(self.db.table(table))

    def forget(self, path):
        return corrections.forget(self.db, self.sources, self.folder, path)

    def accept(self, path):
        return corrections.accept(self.db, self.sources, self.folder, path)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "regimes.duckdb"
    yfinance.set_tz_cache_location(str(path.parent))
    with connect(path) as db:
        migrate(db, path)
        yield db


@pytest.fixture
def observer(empty_database, tmp_path, monkeypatch):
    monkeypatch.setattr(fred_source, "_PAUSE", 0)
    empty_database.begin()
    yield Observer(empty_database, tmp_path)
    empty_database.rollback()
