from tests.support.nights import Project, visits


def test_accept_and_forget_from_the_command_line(tmp_path):
    project = Project(tmp_path, '[series.blog]\nfiles = "blog"\n')
    project.export(visits((30, 100)))
    project.night()
    before = project.sql("SELECT date, value FROM observations ORDER BY date")
    project.export(visits((40, 900)), "blog/other site.csv")
    [problem] = project.night().problems
    assert "regimewatch accept 'blog/other site.csv'" in problem.message

    assert project.command("accept", "blog/other site.csv").returncode == 0
    assert project.sql("SELECT count(*) FROM observations WHERE value > 500") == [(40,)]
    assert project.command("forget", "other site.csv").returncode == 0
    assert project.night().problems == []
    assert project.sql("SELECT date, value FROM observations ORDER BY date") == before

    unknown = project.command("forget", "nothing.csv")
    assert (unknown.returncode, "No values are stored" in unknown.stderr) == (2, True)
