"""The traffic cases that release 0.1.0 got wrong, and the quick form of the real benchmark."""

import pandas as pd
import pytest

import regimewatch as rw
from benchmarks import incidents
from benchmarks.panels import samples

pytestmark = pytest.mark.slow


@pytest.fixture
def case(real_data):
    def read(name):
        path = real_data.parent / "cases" / name
        if path.suffix == ".parquet":
            return pd.read_parquet(path).iloc[:, 0]
        return pd.read_csv(path, index_col=0, parse_dates=True).iloc[:, 0]

    return read


def near(date, expected, days):
    return abs(date.tz_localize(None).normalize() - pd.Timestamp(expected)).days <= days


@pytest.mark.parametrize(
    ("name", "start", "told"),
    [
        (
            "outage_2_days",
            "2024-07-01",
            [("outage", "2024-10-15", 0), ("recovery", "2024-10-17", 0)],
        ),
        (
            "outage_5_days",
            "2024-07-01",
            [("outage", "2024-09-17", 0), ("recovery", "2024-09-22", 0)],
        ),
        ("recovery", "2024-07-01", [("change", "2024-09-03", 1), ("recovery", "2024-09-24", 0)]),
        ("slide", "2024-07-01", [("slide", "2024-08-25", 14)]),
        ("doubled", "2024-07-01", [("change", "2024-09-17", 0)]),
        ("second_christmas", "2019-11-01", []),
        ("slow_ramp", "2024-11-01", [("slide", "2024-12-01", 21)]),
    ],
)
def test_what_the_nights_tell(case, name, start, told):
    table = rw.replay(case(f"{name}.csv"), start=start)
    assert table["kind"].tolist() == [kind for kind, *_ in told]
    assert all(near(date, *when) for date, (_, *when) in zip(table["date"], told, strict=True))


@pytest.mark.parametrize(
    ("name", "date", "days", "aspect", "ratio"),
    [
        ("doubled.csv", "2024-09-17", 0, "level", 2),
        ("sparse_stops.csv", "2025-01-01", 3, "level", 0),
        ("sparse_triples.csv", "2025-01-01", 10, "level", 0.92 / 0.3),
        ("weekends_closed.csv", "2025-06-07", 0, "pattern", 0.75),
        ("hourly_autumn_dst.parquet", "2025-11-12", 0, "level", 0.6),
    ],
)
def test_the_one_change_and_its_size(case, name, date, days, aspect, ratio):
    result = rw.detect(case(name))
    [change] = result.changes
    assert near(result.job.index[change.at], date, days) and change.aspect == aspect
    assert change.right / change.left == pytest.approx(ratio, rel=0.15)


@pytest.mark.parametrize("name", ["lunar_new_year", "revenue_monthly_cycle", "hourly_weekends"])
def test_a_cycle_is_no_change(case, name):
    result = rw.detect(case(f"{name}.csv"), countries=["CN"] if "lunar" in name else None)
    assert result.changepoints.empty and result.incidents.empty


def test_a_long_slide_that_partly_recovers_reads_as_such(real_data):
    y = rw.read_series(real_data / "traffic" / "wikimedia_rest_chatgpt.json")
    [slide] = rw.detect(y).incidents.itertuples()
    assert slide.kind == "slide" and pd.isna(slide.end_date) and pd.notna(slide.eased_date)
    told = rw.replay(y, start="2024-02-01")
    assert told["kind"].tolist() == ["change", "slide", "recovery"]
    assert (
        told["date"][0] == told["date"][1]
        and "partly recovered from the slide" in told["message"][2]
    )


def test_real_series_are_quiet_until_an_incident_is_planted(real_data):
    chosen = samples(real_data, "held-out")[:: incidents.QUICK]
    found = incidents.figures(incidents.outcome(each, incidents.ours) for each in chosen)
    # One series in ten moves a share by a tenth, so these catch only gross faults.
    assert found["2 days at 2%: told by the second day"] >= 0.8
    assert found["5 days at 0: then a recovery"] >= 0.8
    assert found["slide: told within 84 days"] >= 0.6
    assert found["fall 50%: told within 14 days"] >= 0.7
    assert found["untouched: messages but recoveries a year"] <= 2.5
    assert found["untouched: share retracted"] <= 0.05
