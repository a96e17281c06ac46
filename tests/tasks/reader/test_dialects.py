"""Random series, written in random dialects, read back exactly or refused with the remedy."""

import csv
import io
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regimewatch as rw
from regimewatch.tasks.errors import InputError

DAY_FIRST = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y", "%d-%b-%y"]
MONTH_FIRST = ["%m/%d/%Y", "%m/%d/%y", "%m/%d/%Y 12:00:00 AM", "%y-%b-%d"]
PLAIN = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%Y-%m-%dT00:00:00Z"]
MARKS = [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\u00a0", ",")]

dialects = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "dates": st.sampled_from(PLAIN + DAY_FIRST + MONTH_FIRST),
        "marks": st.sampled_from(MARKS),
        "case": st.sampled_from([str, str.upper, str.lower]),
        "above": st.sampled_from([[], [["Café report"], []], [["Site", "a.org"], ["Rows", "9"]]]),
        "total": st.sampled_from([None, "", "Total"]),
        "mirrored": st.booleans(),
        "gaps": st.booleans(),
    }
)


@st.composite
def series(draw):
    start = draw(st.dates(date(1995, 1, 1), date(2025, 1, 1)))
    days = draw(st.lists(st.integers(0, 60), min_size=3, max_size=40, unique=True))
    places = draw(st.sampled_from([0, 0, 1, 2, 4]))
    sizes = st.integers(-(10**7) if places else 0, draw(st.sampled_from([50, 5000, 10**9])))
    return {start + timedelta(day): draw(sizes) / 10**places for day in days}, places


def spell(values, places, name, dialect):
    thousands, decimal = dialect["marks"]

    def number(value):
        return f"{value:,.{places}f}".translate({ord(","): thousands, ord("."): decimal})

    rows = [[dialect["case"](cell) for cell in ("Date", name, "Note")]]
    rows += [[f"{day:{dialect['dates']}}", number(value), "né"] for day, value in values.items()]
    if dialect["total"] is not None:
        rows.append([dialect["total"], number(sum(values.values())), ""])
    if dialect["mirrored"]:
        rows = [row[::-1] for row in rows]
    if dialect["gaps"]:
        rows.insert(len(rows) // 2, [])
    text = io.StringIO()
    style = {"lineterminator": dialect["line_end"], "quoting": dialect["quoting"]}
    csv.writer(text, delimiter=dialect["separator"], **style).writerows(dialect["above"] + rows)
    return text.getvalue().encode(dialect["encoding"])


def read_bytes(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        path.write_bytes(content)
        return rw.read_series(path, **options)


@settings(max_examples=300)
@given(series(), dialects)
def test_a_series_is_read_back_exactly(drawn, dialect):
    values, places = drawn
    content = spell(values, places, "Amount" if places else "Users", dialect)
    remedies = {"day_first": dialect["dates"] in DAY_FIRST, "decimal": dialect["marks"][1]}
    try:
        found = read_bytes(content)
    except InputError as error:
        assert "day_first" in str(error) or "decimal" in str(error)
        assert places or dialect["dates"] not in PLAIN
        found = read_bytes(content, **remedies)
    assert list(zip(found.index.date, found, strict=True)) == sorted(values.items())


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.tuples(st.integers(1, 28), st.text("aé日/ ,;\"'#", min_size=1).map("/{}x".format)),
        st.integers(0, 10**6),
        min_size=2,
    )
)
def test_a_long_file_splits_into_the_pages_that_were_written(views):
    text = io.StringIO()
    rows = [[f"2024-02-{day:02}", page, count] for (day, page), count in views.items()]
    csv.writer(text).writerows([["Date", "Page", "Views"], *rows])
    found = read_bytes(text.getvalue().encode(), split_by="Page").stack().dropna()
    assert {(day.day, page): count for (day, page), count in found.items()} == views


@pytest.mark.filterwarnings("error")
@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                *',,,;\n\n\n" #-.',
                "Date",
                "Users",
                "Total",
                "2024-01-01",
                "13/1",
                "0001",
                "5",
                "1,234",
                "9:00",
                "1e999",
            ]
        ),
        max_size=25,
    )
)
def test_any_text_gives_a_series_or_a_message(pieces):
    try:
        found = read_bytes("".join(pieces).encode())
    except InputError as error:
        assert "readable CSV" not in str(error)
    else:
        assert len(found) and found.index.is_monotonic_increasing
