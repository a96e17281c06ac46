"""`ack` and `test-alert`."""

from typer.testing import CliRunner

from regimewatch.cli.app import app
from tests.support.nights import BLOG, Project, visits


def invoke(project, *arguments):
    return CliRunner().invoke(app, [*arguments, "--config", str(project.config)])


def test_ack_takes_the_id_that_the_message_gives(tmp_path):
    project = Project(tmp_path)
    project.export(visits((100, 1000), (25, 400)))
    project.night("2024-04-01")
    [message] = project.night("2024-05-01").messages
    result = invoke(project, "ack", message.body.split()[-1], "--note", "Moved the docs")
    assert result.stdout == "Marked as known: blog, down on 2024-04-10.\n"
    assert project.sql("SELECT note FROM changepoints WHERE acknowledged_at IS NOT NULL") == [
        ("Moved the docs",)
    ]


def test_a_test_alert_tries_each_destination_and_stores_nothing(tmp_path, hook):
    tables = f'[alerts.broken]\nurl = "nonsense"\n[alerts.team]\nurl = "{hook.url}"\n'
    project = Project(tmp_path, BLOG + tables)
    result = invoke(project, "test-alert")
    assert (result.exit_code, result.stdout) == (1, "Sent to team.\n")
    assert "Not sent to broken" in result.stderr
    assert invoke(project, "test-alert", "team").exit_code == 0
    assert "Did you mean 'team'?" in str(invoke(project, "test-alert", "teem").exception)
    assert len(hook.received) == 2
    assert not project.database.exists()
