import asyncio
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from cronsim import CronSim
from hypothesis import example, given, settings
from hypothesis import strategies as st
from prefect.server.schemas.schedules import CronSchedule
from pydantic import ValidationError

from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.running import Schedule
from regimewatch.tasks.status import has_run_since
from tests.support.nights import Project


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('[schedule]\ncron = "6am"', "minute, hour"),
        ('[schedule]\ncron = "0 6 31 2 *"', "minute, hour"),
        ('[schedule]\ncron = "0 6 LW * *"', "no LW"),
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


def field(last, first=0):
    number = st.integers(first, last)
    span = st.lists(number, min_size=2, max_size=2).map(lambda ends: "{}-{}".format(*sorted(ends)))
    base = st.one_of(st.just("*"), number.map(str), span)
    term = base | st.builds("{}/{}".format, base, st.integers(1, 5))
    return st.just("*") | st.lists(term, min_size=1, max_size=2).map(",".join)


DAYS = field(31, 1) | st.sampled_from(["L", "1,L", "LW"])
WEEKDAYS = field(7) | st.sampled_from(["5L", "1#2", "7#1,5L", "1,2#2", "mon-fri"])


@settings(max_examples=100)
@given(st.tuples(field(59), field(23), DAYS, field(12, 1), WEEKDAYS).map(" ".join))
@example("0 6 */2 * 1")
@example("0 6 * * 5L")
@example("0 6 LW * *")
@example("0 6 1-31 * 1")
@example("0 6 31 2 1")
def test_prefect_runs_a_schedule_when_status_expects_it(cron):
    try:
        spelled, day_or = Schedule(cron=cron).spelled_out()
    except ValidationError:
        return
    start = datetime(2026, 1, 30, 23, 59, 30, tzinfo=UTC)
    theirs = CronSchedule(cron=spelled, day_or=day_or, timezone="UTC").get_dates(8, start)
    assert asyncio.run(theirs) == list(islice(CronSim(cron, start), 8))
