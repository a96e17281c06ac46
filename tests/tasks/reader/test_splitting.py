import pytest
from typer.testing import CliRunner

from regimewatch.cli.app import app
from regimewatch.tasks.errors import SettingsError

SHOP = """Date,Channel,Device,Page,Sessions
2025-01-01,Direct,mobile,/docs/a,1
2025-01-01,Direct,desktop,/,2
2025-01-01,Direct,desktop,/docs/b,4
2025-01-01,Email,,/,8
2025-01-02,Direct,mobile,/,16
2025-01-03,Email,mobile,/docs/a,32
"""


def test_several_dimensions_make_a_series_of_each_combination(read):
    assert read(SHOP, split_by=["Device", "channel"]).values.sum().to_dict() == {
        "channel=Direct|device=desktop": 6,
        "channel=Direct|device=mobile": 17,
        "channel=Email|device=(not set)": 8,
        "channel=Email|device=mobile": 32,
    }


@pytest.mark.parametrize(
    ("where", "total"),
    [
        ({"channel": "Direct"}, 23),
        ({"Channel": "Direct", "Device": "mobile"}, 17),
        ({"Device": ["desktop", "(not set)"]}, 14),
        ({"Page": "/docs/*"}, 37),
    ],
)
def test_where_keeps_the_matching_rows(read, where, total):
    assert read(SHOP, where=where).series().sum() == total


def test_a_filtered_series_spans_the_whole_file(read):
    kept = read(SHOP, where={"Device": "desktop"}, omitted="zero").filled()
    assert kept["Sessions"].tolist() == [6, 0, 0]


def test_a_filter_that_keeps_nothing_lists_the_values(refusal):
    assert "'Direct', 'Email'" in refusal(SHOP, where={"Channel": "direct"})
    assert "Set where to one of 'Date'" in refusal(SHOP, where={"Country": "US"})


def test_a_filter_on_the_command_line_needs_its_value():
    error = CliRunner().invoke(app, ["detect", "shop.csv", "--where", "mobile"]).exception
    assert isinstance(error, SettingsError) and "device=mobile" in str(error)
