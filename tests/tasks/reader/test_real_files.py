import csv

import numpy as np
import pytest

import regimewatch as rw
from regimewatch.tasks.errors import InputError

NEEDS = {
    "github_ui_views_no_year.csv": ({"year": 2025}, "has no year"),
    "wikipedia_tool_two_articles.csv": ({"column": "Space-based solar power"}, "Set column"),
}
REFUSED = {
    "reject_ga4_exploration_grand_total_no_date.csv": "no date column",
    "reject_statcounter_locale_mangled.csv": "row 4, column 'Unique_Visits'.* 2630 .* 21 of",
}


def test_every_traffic_export_gives_its_dates_and_total_or_is_refused(real_data):
    with (real_data / "traffic/EXPECTED.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert len(expected) >= 26
    for row in expected:
        name, path = row["file"], real_data / "traffic" / row["file"]
        options, cause = NEEDS.get(name, ({}, REFUSED.get(name)))
        if cause:
            with pytest.raises(InputError, match=cause):
                rw.read_series(path)
        if name in REFUSED:
            continue
        series = rw.read_series(path, **options)
        counts = np.exp(series).round() if name.startswith("prophet") else series
        first, last = (day.date().isoformat() for day in series.index[[0, -1]])
        found = [series.name.replace(" + ", "+"), len(series), first, last, int(counts.sum())]
        keys = ["count_column", "days_listed", "first_date", "last_date", "total"]
        assert list(map(str, found)) == [row[key] for key in keys], name
        assert series.equals(rw.read_series(path, **{**options, "column": row["count_column"]}))


@pytest.mark.parametrize(
    ("file", "column", "length", "start", "first"),
    [
        ("market/DFII10.csv", None, 5903, "2003-01-02", 2.43),
        ("market/FEDFUNDS.csv", None, 318, "2000-01-01", 5.45),
        ("market/CPIAUCSL.csv", None, 281, "2003-01-01", 182.6),
        ("market/GC_F.csv", None, 2514, "2016-01-05", 1078.4),
        ("market/GLD.csv", None, 5462, "2004-11-18", 44.38),
        ("replies/fredgraph_DFII10_2023-02.csv", None, 5033, "2003-01-02", 2.43),
        ("replies/yahoo_AAPL_1d_2020-08_2020-11.json", None, 49, "2020-08-31", 129.04),
        ("replies/yahoo_GCF_1d_2020-01-02.json", None, 1, "2020-01-02", 1524.5),
        ("replies/yahoo_GCF_1mo_max_2026-05-26.json", None, 264, "2000-09-01", 273.6),
        ("published/gold_ir.csv", "Gold_Price", 3967, "2011-01-01", 1421.1),
        ("published/coal_disasters.csv", None, 112, "1851-01-01", 4),
        ("published/blog_users.csv", "ユーザー数", 56, "0", 20),
        ("published/text_messages.csv", None, 74, "0", 13),
        ("published/cave.csv", "C", 90, "0", 30.91),
    ],
)
def test_market_and_published_files(real_data, file, column, length, start, first):
    series = rw.read_series(real_data / file, column)
    assert (len(series), str(series.index[0])[:10]) == (length, start)
    assert series.iloc[0] == pytest.approx(first)
