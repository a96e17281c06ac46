import json
from datetime import date

from typer.testing import CliRunner

from regimewatch.cli.app import app
from tests.support.nights import visits


def test_json_has_plain_dates(tmp_path):
    path = tmp_path / "blog.csv"
    visits((60, 1000), (10, 200)).to_csv(path)
    result = CliRunner().invoke(app, ["replay", str(path), "--start", "2024-02-28", "--json"])
    [alert] = json.loads(result.stdout)
    assert alert["date"] == "2024-03-01"
    assert date.fromisoformat(alert["raised_on"]) > date(2024, 3, 1)
