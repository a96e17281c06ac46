import pandas as pd
import pytest
from babel.dates import format_date

from tests.tasks.reader.samples import NEW_YEAR, by_day, dated

FEBRUARY = pd.date_range("2024-02-01", periods=10)
MONTHS = pd.date_range("2023-01-01", periods=18, freq="MS")
MONDAYS = pd.date_range("2024-12-16", periods=6, freq="7D")
SIX_DAYS = pd.Timedelta(days=6)


def days_of(reading):
    return list(reading.values.index)


@pytest.mark.parametrize(
    "spelling",
    [
        *["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%y-%m-%d", "%Y%m%d", "%Y%m%d00", "%d-%b-%y"],
        *["%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%Y-%b-%d", "%Y. %m. %d.", "%Y/%m/%d(%a)"],
        *["%m/%d/%Y 12:00:00 AM", "%Y-%m-%dT00:00:00.000Z", "%a, %d %b %Y 00:00:00 GMT"],
        *["%Y-%m-%d 00:00:00+09:00", "%d thg %m, %Y"],
    ],
)
def test_spellings_of_days(read, spelling):
    assert days_of(read(dated(NEW_YEAR.strftime(spelling)))) == list(NEW_YEAR)


@pytest.mark.parametrize(
    "language", ["de", "fr", "es", "pl", "ru", "tr", "ja", "ko", "hu", "fi", "bg", "hr", "ca"]
)
@pytest.mark.parametrize("length", ["short", "medium", "full"])
def test_dates_in_other_languages_under_an_unknown_name(read, language, length):
    dates = [format_date(day, length, language) for day in NEW_YEAR]
    assert days_of(read(dated(dates, "Qq,Zz"))) == list(NEW_YEAR)


@pytest.mark.parametrize(
    "numbers",
    [
        (NEW_YEAR - pd.Timestamp("1899-12-30")).days,
        NEW_YEAR.as_unit("s").asi8,
        NEW_YEAR.as_unit("ms").asi8,
    ],
)
@pytest.mark.parametrize("header", ["Date,Users", ",Users"])
def test_serials_and_unix_times(read, numbers, header):
    assert days_of(read(dated(numbers, header))) == list(NEW_YEAR)


@pytest.mark.parametrize(
    "spelling", ["%Y-%m", "%b-%y", "%B %Y", "%Y%m", "%m/%d/%Y", "%d/%m/%Y", "%m.%Y", "%Y.%m"]
)
def test_months(read, spelling):
    reading = read(dated(MONTHS.strftime(spelling)))
    assert (days_of(reading), reading.period) == (list(MONTHS), "month")


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: f"{day:%G-W%V}",
        lambda day: f"{day.date()},{(day + SIX_DAYS).date()}",
        lambda day: f"{day:%b %d, %Y} to {day + SIX_DAYS:%b %d, %Y} (Week {day.week})",
        lambda day: f"From {day.date()} to {(day + SIX_DAYS).date()}",
        lambda day: f"{day:%b %d} - {day + SIX_DAYS:%b %d, %Y}",
    ],
)
def test_weeks(read, spell):
    reading = read(dated(map(spell, MONDAYS)))
    assert (days_of(reading), reading.period) == (list(MONDAYS), "week")


@pytest.mark.parametrize(
    ("text", "period", "expected"),
    [
        ("Q,GDP\n2023Q4,5\n2024Q1,6", "quarter", {"2023-10-01": 5, "2024-01-01": 6}),
        ("Year,Floods\n1990,5\n1992,6", "year", {"1990-01-01": 5, "1992-01-01": 6}),
        ("Year,Month,N\n2020,Jan,5\n2020,Feb,6", "month", {"2020-01-01": 5, "2020-02-01": 6}),
        ("Day,Month,Year,N\n31,1,2020,5\n1,2,2020,6", "day", {"2020-01-31": 5, "2020-02-01": 6}),
        ("Date,N\n2024-01-03,5\n2024-02-20,6", "day", {"2024-01-03": 5, "2024-02-20": 6}),
    ],
)
def test_other_periods_and_dates_in_parts(read, text, period, expected):
    reading = read(text)
    assert (by_day(reading), reading.period) == (expected, period)


@pytest.mark.parametrize("spelling", ["%d-%b-%y", "%y-%b-%d"])
@pytest.mark.parametrize(
    "days",
    [
        NEW_YEAR,
        FEBRUARY,
        MONDAYS,
        MONTHS[:6],
        MONTHS + pd.offsets.MonthEnd(),
        pd.date_range("2019-07-01", periods=5, freq="12MS"),
        pd.DatetimeIndex(["2024-01-03", "2024-01-19", "2024-01-25", "2024-02-27"]),
    ],
    ids=range(7),
)
def test_a_short_year_may_stand_on_either_side_of_a_months_name(read, days, spelling):
    text = dated(days.strftime(spelling))
    assert days_of(read(text)) == days_of(read(text, day_first=False)) == list(days)


def test_a_day_and_a_short_year_that_fit_either_way_are_refused(read, refusal):
    text = dated(["15-Jan-24", "15-Feb-24", "15-Mar-24"])
    assert "may be 2015-01-24 or 2024-01-15. Set day_first" in refusal(text)
    assert [days_of(read(text, day_first=first))[0].year for first in (True, False)] == [2024, 2015]


def test_ranges_tell_their_period_where_steps_do_not(read):
    ranges = ["2024-01-20 - 2024-01-31", "2024-02-01 - 2024-02-29", "2024-03-01 - 2024-03-25"]
    reading = read(dated(ranges))
    assert (reading.period, reading.first_whole, reading.last_whole) == ("month", False, False)


def test_day_and_month_are_never_guessed(read, refusal):
    text = dated(FEBRUARY.strftime("%d/%m/%Y"))
    message = refusal(text)
    assert "row 2, column 'Date': '01/02/2024' may be 2024-02-01 or 2024-01-02" in message
    assert "day_first" in message
    assert days_of(read(text, day_first=True)) == list(FEBRUARY)
    assert read(text, day_first=False).period == "month"


@pytest.mark.parametrize("days", [NEW_YEAR, NEW_YEAR[::-1]])
def test_dates_without_a_year_ask_for_it_and_cross_new_year(read, refusal, days):
    text = dated(days.strftime("%m/%d"))
    assert "has no year. Set year" in refusal(text)
    assert days_of(read(text, year=2024)) == list(NEW_YEAR)


def test_unsorted_dates_without_a_year_get_no_invented_years(refusal):
    assert "row 2" in refusal(dated(["12/30", "01/13", "12/29", "01/14"]), year=2024)


@pytest.mark.parametrize("cell", ["2024-02-30", "2204-02-29", "2024-0x", "", "#REF!", "45351"])
def test_a_damaged_date_is_refused_with_its_row(refusal, cell):
    assert "row 3, column 'Date'" in refusal(dated(["2024-02-28", cell, "2024-03-01"]))


def test_dates_that_a_spreadsheet_half_converted_are_refused(refusal):
    dates = [f"2024-{day:02}-01" if day <= 12 else f"1/{day}/2024" for day in range(1, 20)]
    assert "day and month swapped" in refusal(dated(dates))


def test_a_months_subtotal_is_not_its_first_day(refusal):
    assert "'2024-01' has no day" in refusal(dated(["2024-01-30", "2024-01-31", "2024-01"]))


def test_days_since_1970_are_not_serials(refusal):
    assert "not a date" in refusal(dated([19723, 19730, 19737]))


def test_a_mistyped_year_is_refused(refusal):
    dates = [f"{2004 if day == 9 else 2024}-01-{day:02}" for day in range(1, 20)]
    assert "row 10, column 'Date': '2004-01-09' stands between 2024-01-08" in refusal(dated(dates))


def test_rounded_dates_are_not_unix_times(refusal):
    assert "not a date" in refusal(dated(["2.02E+09", "2.02E+09"]))


@pytest.mark.parametrize("header", ["Date,Users", "Fecha,Usuarios"])
def test_unreadable_dates_do_not_become_positions(refusal, header):
    assert "not a date in a known spelling" in refusal(dated(NEW_YEAR.strftime("%d%m%Y"), header))


def test_week_numbers_need_to_be_iso(read, refusal):
    weeks = MONDAYS.strftime("%G%V")
    assert "week's number" in refusal(dated(weeks, "Year + week,Users"))
    assert days_of(read(dated(weeks, "ISO week of ISO year,Users"))) == list(MONDAYS)


@pytest.mark.parametrize(
    "stamps",
    [
        ["2024-03-30T00:00:00Z", "2024-03-31T00:00:00Z", "2024-03-31T23:00:00Z"],
        ["2024-03-29 19:00-05:00", "2024-03-30 19:00-05:00", "2024-03-31 20:00-04:00"],
    ],
)
def test_midnights_shown_in_another_zone_keep_their_days(read, stamps):
    assert by_day(read(dated(stamps))) == {"2024-03-30": 100, "2024-03-31": 101, "2024-04-01": 102}


def test_counts_that_look_like_years_stay_counts(read):
    reading = read("Day,Users\n1,2001\n2,2002\n3,2003\n")
    assert (reading.period, reading.series().to_dict()) == (None, {0: 2001, 1: 2002, 2: 2003})


def test_a_start_date_dates_an_undated_file(read):
    assert by_day(read("5\n6\n", start_date="2019-10-31")) == {"2019-10-31": 5, "2019-11-01": 6}
    monthly = read("5\n6\n", start_date="2020-01-31", period="month")
    assert by_day(monthly) == {"2020-01-31": 5, "2020-02-29": 6}


def test_the_date_column_is_the_one_that_varies_unless_named(read):
    text = "Exported,Date,Due,Users\n2024-05-05,2024-01-01,2025-01-01,5\n"
    text += "2024-05-05,2024-01-02,2025-01-02,6\n"
    assert list(by_day(read(text))) == ["2024-01-01", "2024-01-02"]
    assert list(by_day(read(text, date_column="due"))) == ["2025-01-01", "2025-01-02"]


def test_a_plain_date_is_preferred_to_a_date_of_something_else(read):
    text = "Release date,Date,Value\n2024-02-05,2024-01-01,5\n2024-02-06,2024-01-02,6\n"
    assert list(by_day(read(text))) == ["2024-01-01", "2024-01-02"]
