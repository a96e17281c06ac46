"""The calendar's events, from a file and from Google's feed to the words in a message."""

import json
from datetime import date
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pandas as pd
import pytest

from regimewatch.storage.calendar import Occasion
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present.coinciding import coinciding
from regimewatch.tasks.reader.occasions import read_occasions
from tests.support.nights import Project

STORED = "SELECT date, end_date, name FROM calendar_events ORDER BY date"
BOTH = [(date(2025, 3, 4), date(2025, 3, 4), "4.2"), (date(2025, 3, 5), date(2025, 3, 20), "Sale")]


@pytest.mark.parametrize(
    "saved",
    [
        b"Our releases\n\ndate,end,name\n2025-03-04,,4.2\n2025-03-05,2025-03-20,Sale\n",
        "Name;Start date;End date\r\n4.2;04/03/2025;\r\n\r\nSale;05/03/2025;20/03/2025".encode(
            "utf-16"
        ),
        b'\xef\xbb\xbfdate,name,end\n"Mar 4, 2025",4.2\n"Mar 5, 2025",Sale,"Mar 20, 2025"\n',
    ],
)
def test_events_are_read_as_people_save_them(tmp_path, saved):
    (tmp_path / "events.csv").write_bytes(saved)
    assert read_occasions(tmp_path / "events.csv") == BOTH


@pytest.mark.parametrize("text", ["", "date,name\n"])
def test_a_file_of_only_headings_has_no_events(tmp_path, text):
    (tmp_path / "events.csv").write_text(text)
    assert read_occasions(tmp_path / "events.csv") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("when,what\n2025-03-04,a", "must name date and name"),
        ("date,name\n2025-03-04,a\nsoon,b", "row 3"),
        ("date,name\n2025-03-04,a\n,b", "row 3"),
        ("date,end,name\n2025-03-04,2025-03-01,a", "before the event's date"),
        ("date,name\n03/04/2025,a", "like 2025-01-31"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "events.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_occasions(tmp_path / "events.csv")


def test_a_file_that_cannot_be_read_costs_no_stored_event(tmp_path):
    project = Project(tmp_path, '[calendar]\nevents = "events.csv"')
    (tmp_path / "events.csv").write_text("date,name\n2025-03-04,4.2\n")
    assert project.night("2025-04-01").problems == []
    (tmp_path / "events.csv").unlink()
    [problem] = project.night("2025-04-02").problems
    assert "events.csv" in problem.message and project.sql(STORED) == BOTH[:1]


def test_ranking_updates_are_kept_after_the_feed_drops_them(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("REGIMEWATCH_RANKING_UPDATES_URL", f"http://127.0.0.1:{server.server_port}")
    project = Project(tmp_path, "[calendar]\nranking_updates = true")
    core = {"id": "a", "begin": "2025-03-13T16:00:00+00:00", "external_desc": "March core update"}
    core["service_name"] = "Ranking"
    ended, crawling = (
        core | {"end": "2025-03-27T12:00:00+00:00"},
        core | {"id": "b", "service_name": "Crawling"},
    )
    ends = []
    for feed in ([core, crawling], [ended], [], {"error": 1}):
        (tmp_path / "incidents.json").write_text(json.dumps(feed))
        night = project.night("2025-04-01")
        [(_, end, name)] = project.sql(STORED)
        ends.append(end)
    server.shutdown()
    server.server_close()
    assert ends == [None, *[date(2025, 3, 27)] * 3] and name == "Google: March core update"
    assert not night.problems and any("not in the known form" in note for note in night.notes)


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (10, 10, 'It began on the day of "＠all".'),
        (8, 8, 'It began 2 days after "＠all".'),
        (11, 20, 'It began a day before the start of "＠all".'),
        (1, 9, 'It began a day after the end of "＠all".'),
        (1, None, 'It began during "＠all".'),
        (7, 7, ""),
        (12, 12, ""),
    ],
)
def test_only_events_within_the_date_interval_are_named(first, last, words):
    change = Tracked.__new__(Tracked)
    change.earliest, change.date, change.latest = pd.date_range("2025-03-09", periods=3)
    event = Occasion("file", "1", date(2025, 3, first), last and date(2025, 3, last), "@all")
    assert coinciding(change, [event], is_return=False) == words
