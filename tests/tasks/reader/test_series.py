"""Choosing columns, adding rows up, fanning out, omitted days and unfinished periods."""

import numpy as np
import pandas as pd
import pytest

import regimewatch as rw
from regimewatch.tasks.errors import InputError, SettingsError
from tests.tasks.reader.samples import by_day, daily, dated

LONG = "Date,Page,Views\n2024-01-01,/b,1\n2024-01-01,/a,2\n2024-01-02,/a,3\n2024-01-04,/b,4\n"
MATOMO = "date,nb_visits,bounce_rate\n2024-01-01,5,1.5%\n2024-01-02,,\n2024-01-04,7,2%\n"


def hourly(values):
    times = pd.date_range("2024-01-01", periods=len(values), freq="h")
    return "Time,Users,Sessions\n" + "".join(
        f"{t},1,{v}\n" for t, v in zip(times, values, strict=True)
    )


@pytest.mark.parametrize(
    ("header", "obvious"),
    [
        ("Page.Loads,Unique.Visits,Returning.Visits,Goals", "Unique.Visits"),
        ("Impressions,CLICKS,CTR,Position", "CLICKS"),
        ("Qq,Zz,CTR,Xx", "Qq"),
        ("Open,Adj Close,Close,Volume", "Close"),
        ("表示回数,ユーザー,収益,イベント", "ユーザー"),
    ],
)
def test_the_obvious_column_is_read_and_named(read, header, obvious):
    reading = read(daily("1,2,3,4", "1,2,3,4", header=f"Date,{header}"))
    assert reading.column == (obvious,)
    assert reading.notes[0] == f"Read the column {obvious!r}."


def test_clicks_are_known_by_their_ratio_to_impressions(read):
    text = daily("5,200,2.5%,3.1", "9,300,3%,2.9", header="Dato,Qq,Visninger,Zz,Xx")
    assert read(text).column == ("Qq",)


def test_a_column_of_zeros_is_not_the_obvious_one(read):
    assert read(daily("5,0", "6,0", header="Date,Visits,Users")).column == ("Visits",)


def test_where_none_is_obvious_they_are_listed(refusal):
    text = daily("1,2", "3,4", header="Date,/users,/about")
    assert "Set column to one of '/users', '/about'" in refusal(text)
    assert "no column 'x'. Set column to one of 'Date', '/users'" in refusal(text, column="x")


def test_long_files_are_summed_or_split(read):
    assert by_day(read(LONG)) == {"2024-01-01": 3, "2024-01-02": 3, "2024-01-04": 4}
    split = read(LONG, split_by="page")
    assert split.values.fillna(-1).to_dict("list") == {"/a": [2, 3, -1], "/b": [1, -1, 4]}
    zeros = read(LONG, split_by="Page", omitted="zero").filled()
    assert zeros.to_dict("list") == {"/a": [2, 3, 0, 0], "/b": [1, 0, 0, 4]}


def test_age_brackets_are_labels(read):
    assert by_day(read("Age,Date,Users\n18-24,20240101,4\n25-34,20240101,4")) == {"2024-01-01": 8}


def test_wide_files_fan_out_without_row_numbers(read):
    text = "Row,Date,A,B,Empty\n1,2024-01-01,1,2,\n2,2024-01-02,3,4,\n"
    assert read(text, columns="*").values.to_dict("list") == {"A": [1, 3], "B": [2, 4]}
    assert list(read(text, columns=["B"]).values) == ["B"]


@pytest.mark.parametrize(
    ("row", "views"), [("All,12", 12), (",11", 11), ("Total: site,11", 11), (",12", 23)]
)
def test_a_total_in_each_day_is_not_added_to_its_parts(read, row, views):
    text = f"Date,Device,Views\n2024-01-01,tv,5\n2024-01-01,web,6\n2024-01-01,{row}\n"
    assert by_day(read(text)) == {"2024-01-01": views}


@pytest.mark.parametrize(("days", "views"), [(7, 11), (2, 22)])
def test_a_total_in_any_language_shows_by_adding_up_day_after_day(read, days, views):
    parts = ("simu,5", "tovuti,6", "jumla kuu,11")
    rows = [f"2024-01-0{day + 1},{part}\n" for day in range(days) for part in parts]
    assert set(by_day(read("Date,Kifaa,Views\n" + "".join(rows))).values()) == {views}


def test_a_row_smaller_than_the_others_is_no_total_whatever_its_name(read):
    text = "Date,Page,Views\n2024-01-01,Home,50\n2024-01-01,All,3\n2024-01-01,About,6\n"
    assert by_day(read(text)) == {"2024-01-01": 59}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dated(["2024-01-01", "2024-01-02", "2024-01-02"]), "row 4 repeats the date 2024-01-02"),
        (
            dated([*(f"2024-01-0{day} 09:31" for day in "1234"), "2024-01-04 09:45"]),
            "row 6 repeats the date",
        ),
        ("Date,Site id,Views\n2024-01-01,17,4\n2024-01-01,19,4", "row 3 repeats the date"),
        ("Date,Type,Count\n2024-01-01,clones,5\n2024-01-01,views,6", "different things"),
        ("Date,Fund,Close\n2024-01-01,a,5\n2024-01-01,b,6", "split_by to one of 'Fund'"),
        ("Date,What,Value\n2024-01-01,users,5\n2024-01-01,views,6", "different things"),
    ],
)
def test_rows_that_do_not_add_up_are_refused(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(("combine", "value"), [("sum", 4.0), ("mean", 2.0), ("last", 1.5)])
def test_combine_settles_them(read, combine, value):
    text = "Time,Close\n1/13/2024 1:00 PM,1.5\n1/13/2024 9:00 AM,2.5\n1/13/2024 4:00 PM,\n"
    assert by_day(read(text, combine=combine)) == {"2024-01-13": value}


@pytest.mark.parametrize(
    ("last_day", "whole"), [([2] * 24, True), ([2] * 10, False), ([2] * 10 + [0] * 14, False)]
)
def test_hours_sum_to_days_and_show_whether_the_last_is_whole(read, last_day, whole):
    reading = read(hourly([2] * 24 + last_day))
    assert reading.column == ("Sessions",)
    assert by_day(reading) == {"2024-01-01": 48, "2024-01-02": sum(last_day)}
    assert (reading.first_whole, reading.last_whole) == (True, whole)


def test_hours_in_a_column_of_their_own(read):
    reading = read("date,hour,visits\n2024-01-01,22,1\n2024-01-01,23,1\n2024-01-02,00,5\n")
    assert by_day(reading) == {"2024-01-01": 2, "2024-01-02": 5}


def test_part_weeks_show_in_steps_and_ranges(read):
    steps = read(dated(["2024-01-05", *pd.date_range("2024-01-08", periods=5, freq="7D").date]))
    assert (steps.period, steps.first_whole, steps.last_whole) == ("week", False, None)
    ranges = read(dated(["2024-01-01 - 2024-01-07", "2024-01-08 - 2024-01-10"]))
    assert (ranges.period, ranges.last_whole) == ("week", False)


def test_omitted_days_are_zero_only_for_counts_from_tools_that_omit_them(read):
    matomo = read(MATOMO)
    assert by_day(matomo) == {"2024-01-01": 5, "2024-01-04": 7}
    np.testing.assert_array_equal(matomo.filled().iloc[:, 0], [5, np.nan, 0, 7])
    assert "zero, as Matomo omits quiet ones" in matomo.notes[-1]
    assert read(MATOMO, column="bounce_rate").omitted == "missing"
    assert len(read(MATOMO, omitted="missing").filled()) == 3
    plain = read(LONG)
    assert len(plain.filled()) == 3
    assert "without a row count as missing" in plain.notes[-1]


def test_matomo_is_known_in_other_languages(read):
    assert read(daily("5,9", header="Datum,Besuche,Aktionen")).omitted == "zero"


def test_omitted_months_are_filled_as_months(read):
    reading = read(dated(["2024-01", "2024-02", "2024-04"]), omitted="zero")
    assert list(by_day(reading, filled=True).items())[2:] == [
        ("2024-03-01", 0),
        ("2024-04-01", 102),
    ]


def test_read_series(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("date,nb_visits,bots\n2024-01-03,7,1\n2024-01-01,5,2\n")
    series = rw.read_series(str(path))
    assert (series.name, series.dtype, series.tolist()) == ("nb_visits", "int64", [5, 7])
    assert series.attrs["notes"][0] == "Read the column 'nb_visits'."
    assert rw.read_series(path, ["nb_visits", "bots"]).tolist() == [7, 8]
    assert rw.read_series(path, omitted="zero").tolist() == [5, 0, 7]
    assert list(rw.read_series(path, columns="*")) == ["nb_visits", "bots"]
    with pytest.raises(InputError, match=r"absent\.csv: cannot open"):
        rw.read_series(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "options",
    [
        {"decimal": ";"},
        {"year": 25},
        {"start_date": "soon"},
        {"encoding": "klingon"},
        {"columns": "*", "split_by": "Page"},
    ],
)
def test_wrong_options_are_named(read, options):
    with pytest.raises(SettingsError, match=next(iter(options))):
        read(LONG, **options)
