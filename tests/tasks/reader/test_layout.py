import pytest

from tests.tasks.reader.samples import by_day, daily

ROWS = "2024-01-01,5\n2024-01-02,6\n"
EXPECTED = {"2024-01-01": 5, "2024-01-02": 6}


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        f"My report,\n,\nDate,Users\n{ROWS}",
        f"Report,Traffic\nExported,2024-02-01\nRows,2\nDate,Users\n{ROWS}",
        f"sep=,\nDate,Users\n,people\n{ROWS},\n,\n",
        f"When,How many\nDate,Users\n{ROWS}",
        f"# date,value\n{ROWS}",
        f",0\n{ROWS}",
        f"Date,1984\n{ROWS}",
        f"```csv\nDate,Users\n{ROWS}```",
        f"Date,Users\nTotal,11\n{ROWS}",
        f"Date,Users\n{ROWS},11\nAverage,5.5\n\nMade on 2024-02-01 by a tool\n2 rows\n",
        f"Date,Users\n{ROWS}Total for 2 days,11\n",
        "Date,Users\n2024-01-01,5\n  \ntracking,broke\n2024-01-02,6\n",
        "Date,Users\n2024-01-01,5\n\nDate,Users\n2024-01-01,5\n2024-01-02,6\n",
        "#,Day,Date,Visits\n1,Mon,2024-01-01,5\n2,Tue,2024-01-02,6\n",
        'Users, Date, Note\n"5", 2024-01-01, "a, b"\n6, 2024-01-02\n',
        'Date,Note,Users\n2024-01-01,"two\nlines",5\n2024-01-02,,6\n',
        '"Date,Users"\n"2024-01-01,5"\n"2024-01-02,6"\n',
        '"Date,""Users"""\n"""2024-01-01"",5"\n"2024-01-02,""6"""\n',
        'Date, Users\n2024-01-01, "5"\n2024-01-02, "6"\n',
        "Date,Users;;\n2024-01-01,5;;\n2024-01-02,6;;\n",
        'Date,Users,Views\n2024-01-01,5,900\n"2024-01-02,6,""1,200"""\n',
        "# Start: 20240101;\n# End: 20240102;\nNth day,Users;\n0000,5;\n0001,6;\n",
        "date        users\n2024-01-01      5\n2024-01-02      6\n",
        "| Date | Users |\n|---|---|\n| 2024-01-01 | 5 |\n| 2024-01-02 | 6 |\n",
        "Price,Close,Open\nTicker,GC=F,GC=F\nDate,,\n2024-01-01,5,1\n2024-01-02,6,1\n",
        "Date\tOpen\tClose*\nJan 2, 2024\t1\t6\nJan 1, 2024\t0.2 Dividend\nJan 1, 2024\t1\t5\n",
    ],
)
def test_what_stands_around_a_table_changes_nothing(read, text):
    assert by_day(read(text)) == EXPECTED


def test_a_header_of_two_rows_tells_tickers_apart(read, refusal):
    text = "Price,Close,Close\nTicker,GC=F,GLD\nDate,,\n2024-01-01,1,5\n2024-01-02,1,6\n"
    assert "'Close GC=F', 'Close GLD'" in refusal(text)
    assert by_day(read(text, column="Close GLD")) == EXPECTED


def test_dates_across_the_top(read):
    text = "Page,2024-01-01,2024-01-02,2024-01-03\nA,1,2,3\nB,5,6,7\n"
    assert read(text, columns="*").values.to_dict("list") == {"A": [1, 2, 3], "B": [5, 6, 7]}


def test_tables_side_by_side_keep_their_own_dates(read, refusal):
    text = "Date,Views,,Date,Goals\n2023-01-01,1,,2024-01-01,5\n2023-01-02,1,,2024-01-02,6\n"
    assert by_day(read(text, column="Goals")) == EXPECTED
    assert "different date columns" in refusal(text, columns="*")


def test_a_name_may_look_like_a_date(read):
    assert read(f"Date,May 1968\n{ROWS}").column == ("May 1968",)


def test_dates_filled_in_ahead_of_their_values_are_not_the_files_last(read):
    assert len(read(f"Date,Users\n{ROWS}2024-01-03,\n2024-01-04,-\n").values) == 2


def test_a_dropped_total_is_mentioned(read):
    assert "Left out as a total, having no date: row 4." in read(f"Date,Users\n{ROWS},11\n").notes


def test_undated_rows_keep_their_positions(read, refusal):
    assert read("X\n1\nNaN\n4\n").series().dropna().to_dict() == {0: 1, 2: 4}
    assert read(",0\n0,11\n1,31\n").series().to_dict() == {0: 11, 1: 31}
    assert "row 4, column 'X': 'abc'" in refusal("X\n1\n2\nabc\n4\n")


@pytest.mark.parametrize("name", ["Site 1", "Users 2024", "Top 50000"])
def test_a_lone_name_may_end_in_a_number(read, name):
    assert read(f"{name}\n0\n3000\n").series().tolist() == [0, 3000]


@pytest.mark.parametrize("top", ["about 13", "about 1.3e+01"])
def test_a_first_value_with_a_word_is_not_taken_for_a_name(read, refusal, top):
    assert "name or its first value" in refusal(f"{top}\n24\n8\n")
    assert read(f"{top}\n24\n8\n", column=top).series().tolist() == [24, 8]


def test_a_first_date_with_a_word_keeps_its_row(read):
    assert by_day(read(f"x {ROWS}")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,Users,Views\n2024-01-01,5,9\n2024-01-02,6,9\n2024-01-03,1", "middle of row 4"),
        (f"Date,Users\n{ROWS}2024-0", "middle of row 4"),
        (daily('"a,5', "b,6", "c,7", header="Date,Page,Users"), "row 2 opens a quote"),
        ("Channel,Sessions\nDirect,5\nEmail,6\n", "no date column"),
        ("Date,Users\n", "no rows of numbers"),
        (" \n", "no rows of numbers"),
        ("", "no rows of numbers"),
        (daily("5 kg", "6 kg", header="Date,Weight"), "no column of plain numbers"),
        (daily(",5", ",6", header="Date,Users,Sessions"), "'Users' is empty"),
        (daily("1,5", "1,6", header="Date,Users,Users"), "several columns are named 'Users'"),
    ],
)
def test_refusals_name_the_cause(refusal, text, cause):
    assert cause in refusal(text)
