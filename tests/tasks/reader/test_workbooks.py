"""A stray value far from a workbook's table."""

import io
import sys
from datetime import date, timedelta

import pytest
from openpyxl import Workbook

from regimewatch.tasks.errors import InputError


def with_stray(cell):
    book, saved = Workbook(), io.BytesIO()
    book.active.title = "Visits"
    book.active.append(["Date", "Users"])
    for day in range(300):
        book.active.append([date(2024, 1, 1) + timedelta(day), 100 + day])
    if cell:
        book.active[cell] = "x"
    book.save(saved)
    return saved.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("cell", ["CQ1048576", "XFD1048576"])
def test_a_sheet_that_spans_too_much_is_refused_with_the_cause(read, cell):
    with pytest.raises(InputError, match=r"sheet 'Visits' spans too many cells.*stray value"):
        read(with_stray(cell))


@pytest.mark.parametrize("cell", ["I1048576", "ZZ2000", "XFD301"])
def test_below_the_limit_it_changes_nothing(read, cell):
    assert read(with_stray(cell)).values.equals(read(with_stray(None)).values)
