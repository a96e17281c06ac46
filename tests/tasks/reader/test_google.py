import os
from datetime import date, datetime

import pandas as pd
import pytest

from regimewatch.tasks.reader.read import read_file
from regimewatch.tasks.reader.unfinished import hold_back
from tests.tasks.reader.samples import by_day, google, offsets


@pytest.mark.parametrize(
    ("table", "period", "first", "last"),
    [
        (offsets("Nth day,Users", 90), "day", "2025-01-01", "2025-03-31"),
        (offsets("N-ter Tag,Nutzer", 12, "{}"), "day", "2025-01-01", "2025-01-12"),
        (offsets("N 週目,ユーザー", 14), "week", "2024-12-29", "2025-03-30"),
        (offsets("Nth month,Users", 3), "month", "2025-01-01", "2025-03-01"),
        (offsets("Hour Index,Sessions", 48, "{:06}"), "day", "2025-01-01", "2025-01-02"),
        (offsets("Qq,Zz", 90, "{}"), "day", "2025-01-01", "2025-03-31"),
        (offsets("Qq,Zz", 14), "week", "2024-12-29", "2025-03-30"),
        (offsets("Qq,Zz", 3), "month", "2025-01-01", "2025-03-01"),
    ],
)
def test_offsets_count_in_their_own_unit_in_any_language(read, table, period, first, last):
    reading = read(google(table))
    days = list(by_day(reading))
    assert (reading.period, days[0], days[-1]) == (period, first, last)


def test_offsets_of_unknown_unit_or_start_ask_for_it(read, refusal):
    unknown = google(offsets("Qq,Zz", 6))
    assert "Set period" in refusal(unknown)
    assert read(unknown, period="week").period == "week"
    assert "Set start_date" in refusal(offsets("Nth day,Users", 6))
    started = read(offsets("Nth day,Users", 2), start_date=date(2024, 5, 1))
    assert by_day(started) == {"2024-05-01": 50, "2024-05-02": 51}


@pytest.mark.parametrize(
    "table",
    [offsets("Day of week,Users", 7, "{}"), offsets("Hour,Users", 24, "{:02}"), "Day,Users\n01,4"],
)
def test_parts_of_the_calendar_are_not_offsets(refusal, table):
    assert "no date column" in refusal(google(table, end="20250107"))


def test_each_table_counts_from_its_own_start(read):
    text = google(offsets("Nth day,Users", 90)) + google(
        offsets("Nth day,Retained", 120), start="20241202"
    )
    assert read(text).column == ("Users",)
    assert read(text, column="Retained").values.index[0] == pd.Timestamp("2024-12-02")


def test_days_are_preferred_to_weeks_unless_a_column_is_named(read, refusal):
    rolling = offsets("Nth day,30 days,7 days,1 day", 90, "{:04},900,300")
    text = google("Country,Users\nNZ,5", offsets("Nth week,Users", 14), rolling)
    assert (read(text).column, read(text).period) == (("1 day",), "day")
    assert read(text, column="users").period == "week"
    assert "'Users', '30 days', '7 days', '1 day'" in refusal(text, column="Sessions")


def test_a_count_is_preferred_to_an_earlier_table(read):
    text = google(offsets("Día N,Tiempo de interacción", 90), offsets("Día N,Vistas", 90))
    assert read(text).column == ("Vistas",)


def test_new_and_returning_users_are_added(read):
    reading = read(google("Nth day,new,returning\n0000,14,1\n0001,12,0"))
    assert (reading.column, reading.series().tolist()) == (("new", "returning"), [15, 12])


def test_of_two_compared_ranges_the_first_is_read(read):
    table = offsets("Nth day,Users", 90)
    reading = read(google(table) + google(table, start="20240101", end="20240330"))
    assert reading.values.index[0] == pd.Timestamp("2025-01-01")


@pytest.mark.parametrize(
    "table",
    [
        "Date,Users\n,80,Grand total\n20250103,50\n20250101,30",
        "Device,tv,web,Totals\nDate,Users,Users,Users\n20250103,20,30,50\n20250101,20,10,30",
    ],
)
def test_explorations_are_sorted_and_their_quiet_days_are_zero(read, table):
    reading = read(google(table))
    assert by_day(reading) == {"2025-01-01": 30, "2025-01-03": 50}
    assert by_day(reading, filled=True) == {"2025-01-01": 30, "2025-01-02": 0, "2025-01-03": 50}


def test_the_stated_range_settles_day_and_month(read):
    text = '# 20190201-20190202\n\nDay Index,Users\n2/1/19,3\n2/2/19,"1,004"\n,"1,007"\n'
    assert by_day(read(text)) == {"2019-02-01": 3, "2019-02-02": 1004}


def test_the_gap_between_compared_ranges_is_not_zero(read):
    assert read(google("Date,Users\n20250101,3\n20240101,4\n20240102,4")).omitted == "missing"


def test_an_export_that_runs_into_the_future_keeps_its_quiet_days(tmp_path):
    path = tmp_path / "this month.csv"
    rows = "Nth day,Users\n0000,9\n0002,9\n0003,4\n0004,0\n0005,0"
    path.write_text(google(rows, end="20250106"), encoding="utf-8")
    os.utime(path, (datetime(2025, 1, 4, 12).timestamp(),) * 2)
    values, _ = hold_back(read_file(path), path)
    assert values["Users"].tolist() == [9, 0, 9]


def test_part_periods_show_against_the_stated_range(read):
    weeks, months = (
        read(google(offsets(f"Nth {u},Users", n))) for u, n in [("week", 14), ("month", 3)]
    )
    assert (weeks.first_whole, weeks.last_whole) == (False, False)
    assert (months.first_whole, months.last_whole) == (True, None)


def ranked(rows, header="Date,Sessions"):
    """As GA4 lists them: by their last number, the largest first."""
    lines = (",".join(map(str, row)) for row in sorted(rows, key=lambda row: -row[-1]))
    return google("\n".join([header, *lines]))


@pytest.mark.parametrize(("least", "omitted"), [(80, "missing"), (1, "zero")])
def test_days_below_the_top_rows_are_not_zero(read, least, omitted):
    text = ranked([(20250101, 90), (20250102, 120), (20250105, least), (20250106, 100)])
    assert read(text).omitted == omitted
    assert ("cut to its top rows" in read(text).notes[-1]) == (omitted == "missing")
    assert read(text, omitted="zero").omitted == "zero"


def test_an_outage_in_rows_by_date_is_zero(read):
    assert read(google("Date,Sessions\n20250105,90\n20250102,80\n20250101,70")).omitted == "zero"


def test_top_rows_are_not_summed_into_short_days(read, refusal):
    rows = [(20250100 + day, page, 60 + 7 * day % 5) for day in range(1, 6) for page in "ab"]
    whole, cut = (ranked(part, "Date,Page,Views") for part in (rows, rows[1:]))
    assert len(read(whole).values) == len(read(cut, combine="sum").values) == 5
    assert "cut to its top 9 rows" in refusal(cut)
    assert read(cut, split_by="Page").filled()["a"].isna().sum() == 1


@pytest.mark.parametrize("first", ["Qq,Aa\n0000,1.5\n0001,2.25", "Qq,Aa\n0000,0\n0001,0"])
def test_averages_and_unused_metrics_give_way_to_a_count_in_any_language(read, first):
    assert read(google(first, offsets("Qq,Zz", 2), end="20250102")).column == ("Zz",)


def test_users_of_no_known_kind_are_left_out_of_the_sum(read):
    assert read(google("N일,returning,new,(not set)\n0000,3,4,1")).series().tolist() == [7]


def test_segments_are_not_added_up(read, refusal):
    text = "Tag,Segment,Sitzungen\n2025-01-01,{},90\n2025-01-01,Mobil,50\n"
    assert by_day(read(text.format("Alle Nutzer"))) == {"2025-01-01": 90}
    assert "Set split_by = 'Segment'" in refusal(text.format("Organisch"))


def test_googles_thousands_in_any_language(read):
    rows = "".join(f"2025-01-0{day},1.{day}10\n" for day in range(1, 5))
    assert read(google(f"Qq,Zz\n{rows}")).series().tolist() == [1110, 1210, 1310, 1410]


def test_the_table_with_every_day_is_preferred_to_the_top_rows(read):
    text = google("Date,Users\n20250201,90\n20250103,80", offsets("Day Index,Users", 90))
    assert len(read(text).values) == 90
