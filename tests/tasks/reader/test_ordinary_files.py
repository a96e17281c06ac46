"""Layouts and names that tools really give their files."""

import pandas as pd
import pytest

from regimewatch.tasks.reader.read import read_file
from tests.tasks.reader.samples import by_day, daily, dated, google


@pytest.mark.parametrize(
    ("name", "column", "rows", "total"),
    [
        ("trends_less_than_one.csv", "widget: (Worldwide)", 36, 776),
        ("year_by_month_grid.csv", "value", 38, 150.9),
        ("space_aligned.txt", "VALUE", 29, 2968),
        ("investing_indonesian.csv", "Terakhir", 30, 61350),
        ("current_and_previous.csv", "Unique visitors (current)", 30, 2397),
        ("ga4_week_number.csv", "Sessions", 13, 9182),
        ("two_blocks_side_by_side.csv", "Rate", 36, 142.6),
        ("header_then_unit_rows.csv", "GOLD.USD", 30, 61350),
        ("online_store_visitors.csv", "Online store visitors", 30, 2397),
    ],
)
def test_the_cases(real_data, name, column, rows, total):
    reading = read_file(real_data.parent / "cases" / name)
    assert (reading.column, len(reading.series())) == ((column,), rows)
    assert reading.series().sum() == pytest.approx(total)


def test_only_less_than_one_is_zero(read, refusal):
    assert list(read(daily(3, "<1", "< 1")).series()) == [3, 0, 0]
    assert "'<10' is not a number" in refusal(daily(30, "<10", 20))


def test_a_row_for_each_year_and_a_column_for_each_month(read, refusal):
    text = "Jahr;Jan;Feb;Mär;Apr;Mai;Jun;Jul;Aug;Sep;Okt;Nov;Dez;Mittel\n2024;1,5;2,5;;;;;;;;;;;2\n"
    text += "2023;" + "7;" * 12 + "7\nSumme" + ";9" * 13 + "\n"
    series = read(text).series()
    assert list(series.index) == list(pd.date_range("2023-01", "2024-02", freq="MS"))
    assert list(series) == [7] * 12 + [1.5, 2.5]
    assert "row 2, column 'value': 'x'" in refusal(text.replace("2,5", "x"))


def test_blocks_side_by_side_are_one_series_unless_they_share_dates(read, refusal):
    text = "Date,Rate,,Date,Rate\n2024-01-01,1,,2024-01-03,3\n2024-01-02,2,,,\n"
    assert list(read(text).series()) == [1, 2, 3]
    assert "row 2, column 'Rate': '#DIV/0!'" in refusal(text.replace(",3", ",#DIV/0!"))
    assert "'Rate', 'Rate'" in refusal(text.replace("01-03", "01-01"))


def test_aligned_columns_with_a_preamble_and_missing_values(read):
    text = "Title:  Some Rate\nDate Range:  2024-01-01 to 2024-01-06\n\n"
    text += daily(1.5, ".", 2.5, "NA", 3, 4, header="DATE   VALUE", separator="   ")
    assert list(read(text).series()) == [1.5, 2.5, 3, 4]


@pytest.mark.parametrize(
    ("header", "row", "column"),
    [
        ("Date,Orders (previous period),Orders", "5,6", "Orders"),
        ("Date,Sessions,Total site visitors", "5,6", "Total site visitors"),
        ("Date,New visitors,Sessions", "5,6", "Sessions"),
        ("Tarih,Şimdi,Açılış,Yüksek,Düşük", "5.5,5.25,6,5", "Şimdi"),
        (",X.EUR,X.EUR_FLAGS\n,Some price,\nunit,EUR,\nunit multiplier,one,", "5.5,", "X.EUR"),
    ],
)
def test_the_obvious_column(read, header, row, column):
    assert read(daily(row, row, row, header=header)).column == (column,)


@pytest.mark.parametrize(
    ("name", "weeks"),
    [
        ("Week", ["02", "51", "52"]),
        ("Woche", [2, 51, 52]),
        ("Year + week", [202302, 202251, 202252]),
    ],
)
def test_google_s_week_numbers_are_found_in_its_stated_range(read, name, weeks):
    text = google(dated(weeks, f"{name},Sessions"), start="20221211", end="20230114")
    assert by_day(read(text)) == {"2022-12-11": 101, "2022-12-18": 102, "2023-01-08": 100}


def test_a_week_s_number_that_fits_two_years_is_refused(refusal):
    text = google(dated(["01", "02", "03"], "Week,Sessions"), start="20230101", end="20240601")
    assert "no week, or several" in refusal(text)


@pytest.mark.parametrize("name", ["Week", "yearweek", "YEAR_WK", "Jahr + Woche"])
@pytest.mark.parametrize("spelling", ["2024{:02}", "2024-{:02}", "2024.{:02}", "2024/{}"])
def test_the_first_twelve_weeks_are_no_months(read, refusal, name, spelling):
    weeks = [spelling.format(week) for week in range(1, 12)]
    assert "week's number" in refusal(dated(weeks, f"{name},Users"))
    mondays = pd.date_range("2024-01-01", periods=11, freq="7D")
    assert list(read(dated(weeks, f"ISO {name},Users")).values.index) == list(mondays)


@pytest.mark.parametrize(
    ("spelling", "header"),
    [("{}/2/67", "วันที่,ผู้ใช้"), ("{} กุมภาพันธ์ 67", "Date,Users"), ("{}/2/2567", "Date,Users")],
)
def test_buddhist_years(read, spelling, header):
    reading = read(dated([spelling.format(day) for day in range(20, 30)], header))
    assert list(reading.values.index) == list(pd.date_range("2024-02-20", "2024-02-29"))


def test_a_short_year_that_may_be_buddhist_is_refused(read, refusal):
    assert "Buddhist" in refusal(dated(["20/3/67", "21/3/67"]))
    assert read(dated(["20/3/24", "21/3/24"], "วันที่,ผู้ใช้")).values.index[0].year == 2024
