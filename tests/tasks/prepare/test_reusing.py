"""A night fits only what has changed, and stores what it would have stored anyway."""

import stat

import pytest

from regimewatch.flows import placement
from regimewatch.models.options import Options
from regimewatch.tasks.prepare import packing, reusing
from regimewatch.tasks.prepare.batches import fit_batch, unfitted
from regimewatch.tasks.prepare.jobs import prepare
from regimewatch.tasks.settings.running import Fitting
from tests.support.nights import BLOG, Project, visits

DATA = visits((60, 500), (60, 900))
STORED = "SELECT * FROM change_probability ORDER BY ALL"


@pytest.fixture
def fitted(monkeypatch):
    """The lengths of the series that were really fitted."""
    lengths = []

    def counting(batch):
        lengths.extend(len(job.y) for job in batch.jobs)
        return fit_batch(batch)

    monkeypatch.setattr(placement, "fit_batch", counting)
    return lengths


@pytest.fixture
def project(tmp_path, fitted):
    project = Project(tmp_path)
    project.export(DATA)
    project.night()
    fitted.clear()
    return project


def night_of(jobs, folder):
    (folder / "db").touch()
    return reusing.fit_changed(jobs, placement.place, Fitting(), folder / "db", keep=True)


def test_an_unchanged_watch_is_stored_as_it_was_without_a_fit(project, fitted):
    before = project.sql(STORED)
    assert len(project.night().regimes) == 2
    assert (fitted, project.sql(STORED)) == ([], before)
    assert project.sql("SELECT status, device FROM runs") == [("ok", "cpu")] * 2


@pytest.mark.parametrize(
    "change", ["value", "option", "place", "code", "damage", "removal", "afresh"]
)
def test_whatever_could_move_a_fit_brings_a_new_one(project, fitted, monkeypatch, change):
    file = project.folder / "regimes.duckdb.fits"
    if change == "value":
        project.export(DATA + (DATA.index == DATA.index[30]))
    elif change in ("option", "place"):
        more = "min_length = 9" if change == "option" else "[fitting]\nretries = 5"
        project.config.write_text(f"{BLOG}\n{more}\n")
    elif change == "code":
        monkeypatch.setattr(reusing, "source_digest", lambda: "the next release")
    elif change == "damage":
        file.write_bytes(file.read_bytes()[:-9] + b"123456789")
    else:
        (file if change == "removal" else project.database).unlink()
    assert not project.night().problems
    assert fitted == [120]


def test_a_past_night_leaves_the_kept_fits_alone(project, fitted):
    project.night(as_of=DATA.index[100].date())
    project.night()
    assert len(fitted) == 1


def test_the_file_is_as_private_as_the_database(project):
    project.database.chmod(0o600)
    project.export(DATA + 1)
    project.night()
    assert stat.S_IMODE((project.folder / "regimes.duckdb.fits").stat().st_mode) == 0o600


def test_kept_and_new_fits_keep_their_order_and_the_longest_get_the_room(
    tmp_path, fitted, monkeypatch
):
    monkeypatch.setattr(reusing, "MOST_KEPT", 230)
    jobs = [prepare(DATA.iloc[:length], None, Options()) for length in (100, 120, 90, 110)]
    first, second = night_of(jobs, tmp_path), night_of(jobs, tmp_path)
    assert fitted[4:] == [100, 90]
    assert packing.dumps(first.results) == packing.dumps(second.results)


def test_a_failure_is_not_kept(tmp_path, monkeypatch):
    jobs = [prepare(DATA, None, Options())]
    with monkeypatch.context() as patch:
        patch.setattr(placement, "fit_batch", lambda batch: unfitted(batch, "Out of memory."))
        assert str(night_of(jobs, tmp_path).results[0]) == "Out of memory."
    assert night_of(jobs, tmp_path).results[0].boundaries[0].at == 60
