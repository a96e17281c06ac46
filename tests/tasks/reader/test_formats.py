import gzip
import io
import json
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from regimewatch.tasks.reader import grid, limits
from regimewatch.tasks.reader.formats import delimited
from tests.tasks.reader.samples import by_day, daily

EXPECTED = {"2024-01-01": 5, "2024-01-02": 6}
FRAME = pd.DataFrame({"Date": pd.to_datetime(list(EXPECTED)), "Users": [5, 6], "X": [1.234, 2.345]})


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1, index=False)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_parquet(),
        FRAME.set_index("Date").tz_localize("Asia/Tokyo").to_parquet(),
        workbook(Queries=pd.DataFrame({"Query": ["a"], "Users": [3]}), Dates=FRAME),
        gzip.compress(FRAME.to_csv().encode()),
        FRAME.to_json(orient="records", lines=True, date_format="iso"),
        *(
            FRAME.to_json(orient=orient, date_format="iso")
            for orient in ("records", "split", "index", "columns", "table")
        ),
    ],
    ids=range(10),
)
def test_every_format_gives_the_same(read, content):
    assert by_day(read(content)) == EXPECTED
    assert read(content, column="X").series().tolist() == [1.234, 2.345]


def ga4_row(day, users):
    return {"dimensionValues": [{"value": day}], "metricValues": [{"value": users}]}


@pytest.mark.parametrize(
    "document",
    [
        EXPECTED,
        {
            day: [{"label": "a", "nb_visits": n - 1}, {"label": "b", "nb_visits": 1}]
            for day, n in EXPECTED.items()
        },
        {
            "count": 11,
            "views": [
                {"timestamp": f"{day}T00:00:00Z", "count": n, "uniques": 1}
                for day, n in EXPECTED.items()
            ],
        },
        {"rows": [{"keys": [day], "clicks": n, "ctr": 0.5} for day, n in EXPECTED.items()]},
        {
            "d": [
                {"Date": f"/Date({1704096000000 + 86400000 * at}-0800)/", "Clicks": 5 + at}
                for at in (0, 1)
            ]
        },
        {
            "columnHeaders": [{"name": "ga:date"}, {"name": "ga:users"}, {"name": "ga:bounces"}],
            "rows": [["20240101", "5", "2"], ["20240102", "6", "1"]],
        },
        {"labels": list(EXPECTED), "plot": [5, 6]},
        {
            "dimensionHeaders": [{"name": "date"}],
            "metricHeaders": [{"name": "activeUsers"}],
            "rows": [ga4_row("20240102", "6"), ga4_row("20240101", "5")],
        },
    ],
)
def test_json_as_services_nest_it(read, document):
    assert by_day(read(json.dumps(document))) == EXPECTED


def test_the_pageviews_tool_has_a_record_for_each_article(read):
    days = {**EXPECTED, "2024-01-03": 7}
    text = json.dumps([{"page": page, "sum": 18, **days} for page in ("Cat", "Dog")])
    assert by_day(read(text, column="Dog")) == days


def test_yahoo_bars_belong_to_the_day_at_the_exchange(read):
    chart = {
        "meta": {"exchangeTimezoneName": "Australia/Sydney", "dataGranularity": "1d"},
        "timestamp": [1704063600, 1704150000, 1704160000],
        "indicators": {"quote": [{"close": [5, 1, 6], "open": [1, 1, 1]}]},
    }
    assert by_day(read(json.dumps({"chart": {"result": [chart]}}))) == EXPECTED


def test_a_file_can_say_when_it_was_made(read):
    text = json.dumps({"data": EXPECTED, "taken_at": "2024-01-03T10:00:00Z"})
    assert read(text).exported_on == date(2024, 1, 3)
    assert read(daily(5, 6)).exported_on is None


def test_the_dated_file_of_a_zip_is_found(read):
    members = {
        "Suchanfragen.csv": 'Anfrage,Klicks,CTR\n"two\nlines, 3",5,1%\n2024,6,1%\n',
        "pages.csv": daily("/a,1", "/a,1", header="Datum,Seite,Klicks"),
        "export/Diagramm.csv": daily(5, 6, header="Datum,Klicks"),
        "empty.csv": "",
        "__MACOSX/._Diagramm.csv": b"\0\0\0\0",
    }
    assert by_day(read(zipped(members))) == EXPECTED
    assert read(zipped(members), table="pages").series().tolist() == [1, 1]


def test_a_hidden_sheet_is_read_only_if_named(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Old=FRAME.assign(Users=1), New=FRAME)))
    book["Old"].sheet_state = "hidden"
    book.save(buffer := io.BytesIO())
    assert by_day(read(buffer.getvalue())) == EXPECTED
    assert read(buffer.getvalue(), table="Old").series().tolist() == [1, 1]


def test_a_csv_opened_into_one_column_of_a_workbook(read):
    lines = pd.Series(FRAME.to_csv(index=False).splitlines())
    lines.to_excel(buffer := io.BytesIO(), header=False, index=False)
    assert by_day(read(buffer.getvalue())) == EXPECTED


def test_sheets_alike_ask_which(read, refusal):
    content = workbook(Shop=FRAME.assign(Users=1), Blog=FRAME)
    assert "Set table to one of 'Shop', 'Blog'" in refusal(content)
    assert "no table 'News'" in refusal(content, table="News")
    assert by_day(read(content, table="blog")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("Página 👩‍🎨 ℃ №", "utf-8", {}),
        ("Sessões", "utf-8-sig", {}),
        ("Größe", "utf-16", {}),
        ("Größe (€)", "cp1252", {}),
        ("ユーザー数", "shift_jis", {}),
        ("Клики", "cp1251", {"encoding": "cp1251"}),
        ("Users", "utf-16-le", {"encoding": "utf-16-le"}),
    ],
)
def test_encodings(read, name, encoding, options):
    assert read(daily(5, 6, header=f"Date,{name}").encode(encoding), **options).column == (name,)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FRAME.to_parquet()[:-20], "not a whole, readable Parquet file"),
        (workbook(Dates=FRAME)[:900], "not a whole, readable zip or xlsx file"),
        (gzip.compress(b"1\n2\n")[:-6], "not a whole, readable gzip file"),
        ('[{"a": 1},\n{"a"', "line 2 is not valid JSON"),
        ('{"error": "quota"}', "no rows of numbers"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
    ids=range(7),
)
def test_damaged_and_foreign_files(refusal, content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_size_is_limited_unpacked(refusal, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    assert "limit of 1 MB, unpacked" in refusal(pack(b"1\n" * 600_000))


def test_odd_rows_keep_their_places_from_block_to_block(read, refusal, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    cells = [f"{day},a note" if day % 7 == 0 else day for day in range(30)]
    header = "Date,Users,Note"
    assert read(daily(*cells, header=header)).series().tolist() == list(range(30))
    assert "row 32, column 'Users'" in refusal(daily(*cells, "x,y", header=header))


def test_series_are_limited(refusal):
    pages = "".join(f"2024-01-01,/{page},1\n" for page in range(limits.MAX_SERIES + 1))
    assert "limit of 20,000 series" in refusal(f"Date,Page,Views\n{pages}", split_by="Page")


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (lambda long: long.to_csv(index=False), {"split_by": "page"}),
        (lambda long: long.to_parquet(), {"split_by": "page"}),
        (lambda long: long.pivot_table("Views", "Date", "Page").to_csv(), {"columns": "*"}),
        (lambda long: long.pivot_table("Views", "Page", "Date").to_csv(), {"columns": "*"}),
    ],
)
def test_too_many_series_are_refused_before_the_cells_are_loaded(
    refusal, monkeypatch, write, options
):
    rows = [(f"2024-01-0{day}", f"/{page}", 1) for day in range(1, 5) for page in range(200)]
    monkeypatch.setattr(limits, "MAX_SERIES", 10)
    monkeypatch.setattr(grid, "classify", None)  # which loading them would call
    content = write(pd.DataFrame(rows, columns=["Date", "Page", "Views"]))
    assert "limit of 10 series" in refusal(content, **options)


def test_a_stray_date_cannot_blow_up_a_wide_reading(refusal):
    pages = "".join(f"2024-01-0{1 + page % 9},/{page},1\n" for page in range(2000))
    text = f"Date,Page,Views\n1900-01-01,/0,1\n{pages}"
    assert "limit of 50,000,000 values" in refusal(text, split_by="Page", omitted="zero")
