from datetime import UTC, datetime, timedelta

import pytest

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.prepare.batches import Batch, PlacementError, fit_packed, pack
from regimewatch.tasks.settings.running import Schedule
from regimewatch.tasks.status import has_run_since
from tests.support.nights import Project


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('[schedule]\ncron = "6am"', "minute, hour"),
        ('[schedule]\ncron = "0 6 31 2 *"', "minute, hour"),
        ('[schedule]\ntimezone = "Europe/Berlim"', "timezone"),
        ('[fitting]\nplacement = "workers"', "storage"),
        ('[fitting]\nplacement = "dask"', "scheduler"),
        ('[fitting]\nstorage = "sftp://me:planted@127.0.0.1/batches"', "credentials"),
    ],
)
def test_wrong_settings_are_explained(tmp_path, table, said):
    with pytest.raises(SettingsError, match=said) as caught:
        load_settings(Project(tmp_path, table).config)
    assert "planted" not in str(caught.value)


def test_the_last_due_time_follows_summer_time():
    schedule = Schedule(cron="0 6 * * *", timezone="Europe/Berlin")
    now = datetime(2026, 3, 29, 4, 30, tzinfo=UTC)
    assert schedule.last_due(now) == datetime(2026, 3, 29, 4, tzinfo=UTC)
    assert schedule.last_due(now - timedelta(hours=1)) == datetime(2026, 3, 28, 5, tzinfo=UTC)


def test_only_a_night_of_today_settles_what_is_due(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "blog").mkdir()
    settings, due = load_settings(project.config), datetime.now(UTC)
    assert not has_run_since(settings, due)
    project.night("2024-01-01")
    assert not has_run_since(settings, due)
    project.night()
    assert has_run_since(settings, due)
    assert not has_run_since(settings, datetime.now(UTC))


def test_a_batch_from_another_release_is_refused():
    _, _, pickled = pack(Batch([])).partition(b"\n")
    with pytest.raises(PlacementError, match=r"0\.0\.1 sent work"):
        fit_packed(b"0.0.1\n" + pickled)
