"""A folder of exports over many nights."""

from datetime import date

import pandas as pd
import pytest

from regimewatch.models.periods import spacing_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.publication import published_on
from regimewatch.tasks.reader.read import read_file
from regimewatch.tasks.reader.unfinished import hold_back
from regimewatch.tasks.sources import files

MONTHS = pd.date_range("2023-01-01", periods=12, freq="MS")


def table(first="2024-03-01", **columns):
    frame = pd.DataFrame(columns)
    return frame.set_axis(pd.date_range(first, periods=len(frame)))


@pytest.mark.parametrize(
    ("tail", "saved", "kept"),
    [
        ([100, 100], "2024-03-30", 29),  # saved on its last day
        ([100, 100], "2024-03-31", 30),
        ([100, 30], "2024-06-01", 29),  # a later copy of a file that was cut short
        ([30, 30], "2024-03-31", 30),  # a drop that has lasted
        ([100.5, 30.5], "2024-03-31", 30),  # not a count
        ([100.5, 10], "2024-03-31", 29),  # a price that stops short of its last digits
    ],
)
def test_a_last_day_is_held_back_unless_shown_whole(observer, tail, saved, kept):
    path = observer.write("a.csv", [100] * 28 + tail, "2024-03-01", saved)
    values, notes = hold_back(read_file(path), path)
    observer.night()
    assert len(values) == len(observer.fitted()) == kept
    assert len(notes) == 30 - kept
    assert len(observer.stored()) == 30


def test_a_held_back_day_returns_with_later_data(observer):
    observer.write("a.csv", [100, 101, 40], "2024-03-01", saved="2024-03-03")
    observer.night()
    observer.write("b.csv", [102, 103, 50], "2024-03-03", saved="2024-03-05")
    observer.night()
    assert observer.fitted().tolist() == [100, 101, 102, 103]


def test_a_held_back_day_stays_out_until_an_export_completes_it(observer):
    observer.write("a.csv", [100, 101, 40], "2024-03-01", saved="2024-03-03")
    observer.write("b.csv", [103, 104], "2024-03-04", saved="2024-03-09")
    observer.night()
    assert observer.fitted().tolist() == [100, 101, 103, 104]
    observer.write("c.csv", [101, 102, 103], "2024-03-02", saved="2024-03-09")
    observer.night()
    assert observer.fitted().tolist() == [100, 101, 102, 103, 104]


def test_a_month_in_progress_is_held_back_however_it_is_dated(observer):
    observer.write("a.csv", pd.Series(900, MONTHS[:6]), saved="2023-06-25")
    observer.night()
    assert len(observer.fitted()) == 5
    observer.write("b.csv", pd.Series(905, MONTHS[4:] + pd.offsets.MonthEnd()), saved="2023-12-25")
    observer.night()
    assert observer.fitted().index.tolist() == MONTHS[:11].tolist()


def test_a_live_bar_takes_the_place_of_its_month(observer):
    live = pd.Series(2.5, pd.DatetimeIndex(["2023-12-15"]))
    observer.write("a.csv", pd.concat([pd.Series(1.5, MONTHS), live]))
    observer.night()
    assert observer.stored() == [1.5] * 11 + [2.5]
    assert observer.fitted().tolist() == [1.5] * 11


def weeks(first, *counts):
    return pd.Series(counts, pd.date_range(first, periods=len(counts), freq="7D"))


@pytest.mark.parametrize(("first", "kept"), [(200, 5), (650, 6), (2000, 6), (200.5, 6)])
def test_a_first_week_that_falls_short_is_not_fitted(observer, first, kept):
    path = observer.write("a.csv", weeks("2024-01-01", first, 700, 710, 690, 700, 705))
    values, notes = hold_back(read_file(path), path)
    observer.night()
    assert values.Users.count() == len(observer.fitted()) == kept
    assert len(notes) == 6 - kept
    assert len(values) == len(observer.stored()) == 6


def test_a_week_that_two_exports_split_is_missing_until_one_has_it_whole(observer):
    def export(name, start, end, *counts):
        rows = "".join(f"{week:04},{count}\n" for week, count in enumerate(counts))
        head = f"# Start date: {start}\n# End date: {end}\nNth week,Users\n"
        (observer.folder / name).write_text(head + rows)
        observer.night()
        return observer.fitted().tolist()

    assert export("a.csv", 20240107, 20240131, 700, 701, 702, 400) == [700, 701, 702]
    assert export("b.csv", 20240201, 20240217, 303, 704, 705) == [700, 701, 702, 704, 705]
    assert export("c.csv", 20240121, 20240210, 702, 703, 704) == list(range(700, 706))


def test_a_part_week_dated_by_its_first_counted_day_adds_no_row(observer):
    observer.write("a.csv", weeks("2024-01-01", *[700] * 6))
    observer.write("b.csv", pd.concat([weeks("2024-01-26", 300), weeks("2024-01-29", *[700] * 6)]))
    observer.night()
    assert observer.fitted().tolist() == [700] * 10


def test_past_nights_see_only_their_own_data(observer):
    observer.write("a.csv", range(100, 130), "2024-03-01")
    assert observer.night("2024-02-20")["blog"].last_date is None
    for night in (10, 11, 12):
        observer.night(f"2024-03-{night}")
        assert len(observer.stored()) == len(observer.fitted()) == night
    assert observer.count("export_values") == 12


def test_rows_for_today_and_later_are_not_fitted(observer):
    observer.write("a.csv", [9, 9, 9, 4, 0, 0], pd.Timestamp(date.today()) - pd.Timedelta(days=3))
    observer.night()
    assert observer.fitted().tolist() == [9, 9, 9]


def test_zeros_for_days_to_come_never_become_data(observer):
    path = observer.write("a.csv", [9, 9, 9, 4, 0, 0], "2024-03-01", saved="2024-03-04")
    observer.night()
    assert observer.stored() == [9, 9, 9, 4]
    assert (
        observer.fitted().tolist() == hold_back(read_file(path), path)[0].Users.tolist() == [9] * 3
    )


def test_weeks_that_start_on_another_day_are_refused(observer):
    for weekday in ("MON", "SUN"):
        weeks = pd.date_range("2024-01-01", periods=8, freq=f"W-{weekday}")
        observer.write(f"{weekday}.csv", pd.Series(700, weeks))
        problems = observer.night()["blog"].problems
    assert "dated on a Monday" in problems[0]
    assert len(observer.stored()) == 8


@pytest.mark.parametrize(
    ("frequency", "first_known"),
    [("D", "2024-01-01"), ("W-MON", "2024-01-07"), ("MS", "2024-02-15"), ("ME", "2024-02-15")],
)
def test_publication_dates(frequency, first_known):
    index = pd.date_range("2024-01-01", periods=9, freq=frequency)
    assert published_on(index, spacing_of(index.delete(4)).period)[0] == pd.Timestamp(first_known)


def test_a_series_keeps_its_column_and_kind(observer):
    observer.write("a.csv", table(Sessions=[5, 6, 7]))
    observer.night()
    observer.write("b.csv", table("2024-03-04", Users=[1, 1, 1], Sessions=[8, 0, 9]))
    observer.write("c.csv", table("2024-03-07", Users=[1, 1, 1]))
    [problem] = observer.night()["blog"].problems
    assert problem.startswith("c.csv")
    assert "holds 'Sessions', and another column starts a new history" in problem
    assert observer.stored() == [5, 6, 7, 8, 0, 9]
    assert observer.loaded()["blog"].kinds == (None, None)


def test_another_column_starts_another_history_and_loses_none(observer):
    def night(column):
        observer.configure(blog={"files": "*.csv", "column": column})
        observer.night()
        return observer.stored()

    old = observer.write("a.csv", table(Users=[1, 2], Sessions=[10, 20]))
    observer.write("b.csv", table("2024-03-03", Users=[3, 4], Sessions=[30, 40]))
    assert night("Users") == [1, 2, 3, 4]
    old.unlink()
    assert night("users") == night("Mistyped") == [1, 2, 3, 4]
    assert night("Sessions") == [30, 40]
    assert night("Users") == [1, 2, 3, 4]


def test_files_are_read_again_when_an_option_changes(observer):
    observer.write("a.csv", table(Users=[5, 6, 7, 8, 9]).drop("2024-03-03"))
    for omitted, expected in [("zero", [5, 6, 0, 8, 9]), ("missing", [5, 6, 8, 9])] * 2:
        observer.configure(blog={"files": "*.csv", "omitted": omitted})
        observer.night()
        assert observer.stored() == expected


@pytest.mark.parametrize("each_night", [False, True])
def test_exports_without_a_year_follow_each_other_past_new_year(observer, each_night):
    observer.configure(blog={"files": "*.csv", "year": 2024})
    days = pd.date_range("2024-12-16", periods=42)
    for name, part in zip("cba", (days[:14], days[14:28], days[28:]), strict=True):
        views = pd.Series(50, part.strftime("%m/%d"))
        observer.write(f"{name}.csv", views, saved=part.shift(1)[-1].date())
        if each_night:
            observer.night()
    assert observer.night()["blog"].problems == ()
    assert list(observer.fitted().index) == list(days)


def test_too_large_a_file_is_refused_unread(observer, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    monkeypatch.setattr(files, "identify", None)
    observer.write("a.csv", [5, 6, 7], "2024-03-01")
    assert "a.csv: it holds more than the limit" in observer.night()["blog"].problems[0]


def test_zeros_stay_inside_a_file_and_its_pages(observer):
    observer.configure(blog={"files": "*.csv", "split_by": "Page", "omitted": "zero"})
    (observer.folder / "a.csv").write_text(
        "Date,Page,Views\n2024-03-01,x,5\n2024-03-01,y,1\n2024-03-02,x,5\n2024-03-03,x,6\n"
    )
    (observer.folder / "b.csv").write_text("Date,Page,Views\n2024-03-08,x,7\n2024-03-09,x,8\n")
    observer.night()
    assert observer.stored("blog/x") == [5, 5, 6, 7, 8]
    assert observer.stored("blog/y") == [1, 0, 0]


def test_bad_and_unfinished_files_spoil_nothing(observer):
    observer.configure(blog={"files": "*"})
    observer.write("GOOD.CSV", [5, 6, 7], "2024-03-01")
    observer.write("monthly.csv", pd.Series(900, MONTHS))
    for ignored in ("next.csv.crdownload", ".hidden.csv", "~$open.xlsx"):
        observer.write(ignored, [1, 1, 1], "2024-03-02")
    (observer.folder / "empty.csv").touch()
    (observer.folder / "undated.csv").write_text("Users\n1\n2\n3\n")
    problems = observer.night()["blog"].problems
    assert [p.split(".")[0] for p in problems] == ["empty", "monthly", "undated"]
    assert observer.stored() == [5, 6, 7]


def test_a_half_written_file_gives_way_to_its_whole_self(observer):
    rows = [f"2024-03-{day:02},{device},50\n" for device in "ab" for day in range(1, 21)]
    observer.configure(blog={"files": "*.csv", "combine": "sum"})
    for written in (20, 40):
        (observer.folder / "a.csv").write_text("Date,Device,Users\n" + "".join(rows[:written]))
        assert observer.night()["blog"].problems == ()
    assert observer.stored() == [100] * 20


def test_a_pattern_finds_its_suffix_in_either_case(observer):
    observer.write("A.CSV", [5, 6, 7], "2024-03-01")
    observer.write("b.csv.part", [7, 8, 1], "2024-03-03")
    observer.write("c.tsv", [7, 8, 1], "2024-03-03")
    observer.night()
    assert observer.stored() == [5, 6, 7]


def test_an_empty_folder_waits_and_a_missing_one_fails(observer):
    observer.configure(
        empty={"files": "."}, typo={"files": "exprots/*.csv"}, one={"files": "a.csv"}
    )
    outcomes = observer.night()
    assert (outcomes["empty"].problems, outcomes["empty"].last_date) == ((), None)
    assert "exprots does not exist" in outcomes["typo"].problems[0]
    assert "a.csv does not exist" in outcomes["one"].problems[0]


def test_files_go_stale_after_45_days(observer):
    observer.write("a.csv", [5, 6, 7], "2024-02-28")
    assert not observer.night("2024-04-15")["blog"].stale
    assert observer.night("2024-04-16")["blog"].stale
