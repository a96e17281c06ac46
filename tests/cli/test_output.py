import csv
import io
import json
from contextlib import redirect_stdout
from datetime import date
from decimal import Decimal

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regimewatch.cli.output import Format, print_csv, print_json, print_rows, print_table


def printed(function, *arguments):
    with redirect_stdout(io.StringIO()) as out:
        function(*arguments)
    return out.getvalue()


@given(st.text('=+-@\t\r\n ,;"a1', min_size=1))
def test_no_text_in_csv_can_run_as_a_formula(text):
    rows = list(csv.reader(io.StringIO(printed(print_csv, [text], [[text]]), newline="")))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    assert rows in ([[text]] * 2, [[f"'{text}"]] * 2)
    assert not rows[1][0].lstrip().startswith(("=", "+", "-", "@"))


def test_numbers_in_csv_stay_numbers():
    row = [-0.123456789012, -3, None, date(2024, 1, 2), "blog"]
    assert printed(print_csv, "abcde", [row]) == "a,b,c,d,e\n-0.123456789012,-3,,2024-01-02,blog\n"


def test_json_is_strict():
    value = {"a": [float("nan"), np.float32(0.5), np.int64(3), Decimal("1.5"), date(2024, 1, 2)]}
    assert json.loads(printed(print_json, value)) == {"a": [None, 0.5, 3, 1.5, "2024-01-02"]}


def test_json_keeps_columns_that_share_a_name():
    rows = json.loads(printed(print_rows, ["a", "a"], [[1, 2]], Format.json))
    assert list(rows[0].values()) == [1, 2]


def test_a_table_lines_up_and_shows_text_as_text():
    rows = [["[bold]x\x1b[2J", 1234567.8], ["日本", -0.25]]
    assert printed(print_table, ["name", "value"], rows).splitlines() == [
        "name           value",
        "-----------  -------",
        "[bold]x\ufffd[2J  1234568",
        "日本           -0.25",
    ]


def test_csv_holds_nothing_that_a_terminal_obeys():
    name = "a\x1b]0;title\x07\x9b"
    assert printed(print_csv, [name], [[name], [[name]]]).replace("\n", "").isprintable()


def test_one_long_name_widens_only_its_own_line():
    rows = [["a", 1], ["b" * 2000, 2], ["c", 3]]
    lines = printed(print_table, ["name", "n"], rows).splitlines()
    assert lines == ["name  n", "----  -", "a     1", "b" * 2000 + "  2", "c     3"]
