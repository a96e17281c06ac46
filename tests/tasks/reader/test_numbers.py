import pytest

from tests.tasks.reader.samples import daily


def column(*cells, name="Amount", separator=";"):
    quoted = (f'"{cell}"' for cell in cells)
    return daily(*quoted, header=f"Date{separator}{name}", separator=separator)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1\u202f234,5", "1\u00a0234"], [1234.5, 1234]),
        (["1'234.5", "1,23,456"], [1234.5, 123456]),
        (["985", "1.118", "1.430"], [985, 1118, 1430]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["(5.5)", "−2", "3-", "-$1,000.50"], [-5.5, -2, -3, -1000.5]),
        (["1.5%", "2e-3", "１２", "7 €", ".5"], [1.5, 0.002, 12, 7, 0.5]),
        (["12.000", "7.000", "131.000", "9.000"], [12, 7, 131, 9]),
    ],
)
def test_spellings(read, cells, expected):
    assert read(column(*cells)).series().tolist() == expected


@pytest.mark.parametrize("mark", ["", ".", "-", "NaN", "n/a", "#N/A", "null"])
def test_missing_values_are_not_zeros(read, mark):
    assert read(column("1", mark, "3")).series().tolist() == [1, 3]


@pytest.mark.parametrize("cell", ["1.2K", "about 5", "#DIV/0!", "inf", "1e999", "2,5", "1,552,25"])
def test_a_damaged_number_is_refused_with_its_place(refusal, cell):
    assert f"row 3, column 'Amount': {cell!r}" in refusal(column("1.5", cell, "2.25"))


def test_three_digits_after_a_mark_need_evidence_or_the_setting(read, refusal):
    text = column("1.234", "2.345")
    assert "Set decimal = ',' if it is over a thousand" in refusal(text)
    assert read(text, decimal=",").series().tolist() == [1234, 2345]
    assert read(text, decimal=".").series().tolist() == [1.234, 2.345]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (column("1.234", "2.345", name="Nutzer"), [1234, 2345]),
        (column("1.234", "2.345", name="Neue Nutzer", separator=","), [1234, 2345]),
        (column("1.234", "2.345", name="Sitzungen pro Nutzer", separator=","), [1.234, 2.345]),
        (column("1,234", "2,345", separator=","), [1234, 2345]),
        (column("99.125", "100", name="Close", separator=","), [99.125, 100]),
        (daily("1.234;0,5", "2.345;1", header="Date;Value;Share", separator=";"), [1234, 2345]),
    ],
)
def test_evidence_comes_from_the_name_the_separator_or_the_neighbours(read, text, expected):
    assert read(text).series().tolist() == expected


@pytest.mark.parametrize(
    "cells", [["2528", "2.63", "2614"], ["985", "1.118", "1.43"], ["1.582", "2.528", "2.63"]]
)
def test_thousands_saved_as_decimals_are_refused(read, refusal, cells):
    text = column(*cells, name="Visits")
    assert "thousands mark read as a decimal mark" in refusal(text)
    assert read(text, decimal=".").series().tolist() == list(map(float, cells))


def test_decimal_commas_in_a_lone_column_are_not_separators(read):
    assert read("Wert\n1,5\n2,25\n4\n").series().tolist() == [1.5, 2.25, 4]


def test_unquoted_thousands_are_refused(refusal):
    assert "row 3 has more cells than the header" in refusal(daily("999", "1,234", "998"))


def test_a_damaged_column_is_not_replaced_by_its_neighbour(refusal):
    assert "'Users': '1.2K'" in refusal(daily("1.2K,5", "1.3K,6", header="Date,Users,Goals"))
