"""Overlapping exports, and forgetting or accepting one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from regimewatch.tasks.errors import SettingsError

TRUTH = [100 + 3 * (day % 7) + day for day in range(40)]


def day(offset):
    return pd.Timestamp("2024-03-01") + pd.Timedelta(days=offset)


def export(observer, name, start, stop, scale=1.0, **options):
    values = [round(value * scale) for value in TRUTH[start:stop]]
    return observer.write(name, values, day(start), **options)


@pytest.mark.parametrize("later_arrives_first", [False, True])
def test_the_export_that_reaches_later_wins(observer, later_arrives_first):
    arrivals = [
        lambda: observer.write("z.csv", [100, 101, 102, 103, 40], day(0), saved="2026-01-01"),
        lambda: observer.write("a.csv", [30, 104, 105, 106], day(2), saved="2025-01-01"),
    ]
    for arrive in arrivals[:: -1 if later_arrives_first else 1]:
        arrive()
        assert observer.night()["blog"].problems == ()
    assert observer.stored() == [100, 101, 102, 104, 105, 106]


def test_of_two_exports_of_one_day_the_fuller_wins(observer):
    for name, last in (("evening.csv", 90), ("morning.csv", 20)):
        observer.write(name, [100, 100, last], day(0))
        observer.night()
    assert observer.stored() == [100, 100, 90]


def test_a_first_day_may_lower_a_price(observer):
    observer.write("a.csv", [10.5, 10.6, 10.7], day(0))
    observer.write("b.csv", [10.4, 10.7, 10.8], day(1))
    observer.night()
    assert observer.stored() == [10.5, 10.4, 10.7, 10.8]


@pytest.mark.parametrize("seed", range(6))
def test_any_arrivals_and_withdrawals_give_the_merge_of_what_is_left(observer, seed):
    rng = np.random.default_rng(seed)
    observer.configure(blog={"files": "*.csv", "columns": "*", "omitted": "missing"})
    live = {}
    for number, stop in enumerate(rng.choice(np.arange(8, 30), 6, replace=False)):
        dates = pd.date_range(day(rng.integers(0, stop - 5)), day(stop))
        pages = sorted(rng.choice(list("abc"), 2, replace=False))
        frame = pd.DataFrame(rng.integers(1000, 1003, (len(dates), 2)), dates, pages, dtype=float)
        frame.iloc[2, 0] = np.nan
        live[observer.write(f"{number}.csv", frame.astype("Int64"))] = frame
        observer.night()
        if number in (2, 4):
            gone = list(live)[rng.integers(len(live))]
            observer.forget(gone)
            del live[gone]
        expected = {}
        for frame in sorted(live.values(), key=lambda frame: frame.index[-1]):
            for (date, page), value in frame.stack().dropna().items():
                key = (f"blog/{page}", date.date())
                floor = expected.get(key, 0) if date == frame.index[0] else 0
                expected[key] = max(value, floor)
        stored = observer.db.sql("SELECT series, date, value FROM observations").fetchall()
        assert sorted(stored) == sorted((*key, value) for key, value in expected.items())


@pytest.mark.parametrize("scale", [0.5, 0.9, 3])
def test_another_site_is_held_until_accepted(observer, scale):
    export(observer, "a.csv", 0, 20)
    observer.night()
    wrong = export(observer, "b.csv", 5, 30, scale)
    for _ in range(2):
        [problem] = observer.night()["blog"].problems
        assert "regimewatch accept b.csv" in problem
        assert observer.stored() == TRUTH[:20]
    observer.accept(wrong)
    assert observer.night()["blog"].problems == ()
    assert observer.stored()[6:] == [round(value * scale) for value in TRUTH[6:30]]


def test_an_accepted_file_wins_over_one_that_reaches_later(observer):
    export(observer, "a.csv", 0, 30)
    observer.night()
    observer.accept(export(observer, "b.csv", 0, 20, 2))
    assert observer.night()["blog"].changed == 0
    assert observer.stored() == [2 * value for value in TRUTH[:20]] + TRUTH[20:30]


def test_small_revisions_and_tiny_counts_are_not_held(observer):
    observer.configure(blog={"files": "blog*.csv"}, tiny={"files": "tiny*.csv"})
    export(observer, "blog1.csv", 0, 20)
    export(observer, "blog2.csv", 5, 30, 1.02)
    observer.write("tiny1.csv", [1, 2, 0, 1, 1, 0, 2], day(0))
    observer.write("tiny2.csv", [1, 1, 1, 2, 1, 0, 2, 1], day(0))
    assert not any(outcome.problems for outcome in observer.night().values())


def test_forget_restores_the_earlier_values_and_lasts(observer):
    export(observer, "a.csv", 0, 20)
    observer.night()
    (observer.folder / "a.csv").unlink()
    wrong = export(observer, "b.csv", 10, 30, 1.03)
    observer.night()
    observer.forget(wrong)
    assert observer.stored() == TRUTH[:20]
    wrong.rename(observer.folder / "renamed.csv")
    assert observer.night()["blog"].changed == 0
    observer.accept(observer.folder / "renamed.csv")
    assert len(observer.stored()) == 30


def test_forget_takes_a_deleted_file_one_version_at_a_time(observer):
    for stop in (10, 20):
        path = export(observer, "latest.csv", 0, stop)
        observer.night()
    path.unlink()
    observer.forget(Path("latest.csv"))
    assert observer.stored() == TRUTH[:10]
    observer.forget(path)
    assert observer.stored() == []
    with pytest.raises(SettingsError, match="No values are stored"):
        observer.forget(path)


def test_forgetting_a_wrong_first_file_lets_the_right_one_in(observer):
    wrong = export(observer, "wrong.csv", 0, 20, 5, column="Sessions")
    observer.night()
    export(observer, "right.csv", 0, 25)
    assert observer.night()["blog"].problems
    observer.forget(wrong)
    assert observer.night()["blog"].problems == ()
    assert observer.stored() == TRUTH[:25]


def test_forget_silences_a_held_file(observer):
    export(observer, "a.csv", 0, 20)
    held = export(observer, "b.csv", 0, 25, 5)
    assert observer.night()["blog"].problems
    observer.forget(held)
    assert observer.night()["blog"].problems == ()
    assert observer.stored() == TRUTH[:20]


def test_a_file_forgotten_in_the_wrong_folder_counts_in_the_right_one(observer):
    observer.configure(blog={"files": "blog*.csv"}, shop={"files": "shop*.csv"})
    misplaced = export(observer, "blog.csv", 0, 20)
    export(observer, "shop.csv", 0, 20)
    observer.night()
    observer.forget(misplaced)
    observer.night()
    assert (observer.stored("blog"), observer.stored("shop")) == ([], TRUTH[:20])


def test_forgetting_an_old_file_leaves_a_series_that_now_comes_from_a_service(observer, fred):
    old = export(observer, "a.csv", 0, 20)
    observer.night()
    fred.series["X"] = pd.Series([1.5, 2.5], [day(0), day(1)])
    observer.configure(blog={"fred": "X"})
    observer.night()
    observer.forget(old)
    assert observer.stored() == [1.5, 2.5]


def test_storage_grows_with_what_changed(observer):
    for stop in range(30, 36):
        export(observer, "latest.csv", 0, stop)
        observer.night()
    observer.night()
    tables = ("exports", "export_values", "observations", "revisions")
    assert [observer.count(table) for table in tables] == [6, 35, 35, 0]


@pytest.mark.parametrize(
    ("pattern", "days", "overlap", "value"),
    [("github_ghrs_*.csv", 17, "2022-03-07", 735), ("ga4_turkish_*.csv", 59, "2025-02-01", 41)],
)
def test_real_overlapping_exports(observer, real_data, pattern, days, overlap, value):
    column = {"column": "views_total"} if "github" in pattern else {}
    observer.configure(blog={"files": str(real_data / "traffic" / pattern), **column})
    assert observer.night()["blog"].problems == ()
    assert (len(observer.stored()), observer.fitted()[overlap]) == (days, value)


def test_a_live_bar_between_weeks_leaves_no_trace(observer):
    weeks = pd.Series(100.5, pd.date_range("2024-01-01", periods=12, freq="W-MON"))
    observer.write("a.csv", pd.concat([weeks[:8], weeks[7:8].shift(3, "D")]), column="Close")
    observer.night()
    observer.write("b.csv", weeks, column="Close")
    observer.night()
    assert list(observer.fitted().index) == list(weeks.index)
