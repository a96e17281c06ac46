"""Stored state and delivery, with real DuckDB and Apprise."""

import base64
import logging

import pytest
from pydantic import SecretStr

from regimewatch.storage import changepoints
from regimewatch.storage.database import locked, reading
from regimewatch.storage.errors import StorageError
from regimewatch.storage.outbox import count_raised
from regimewatch.tasks.delivery import outbox, outgoing
from regimewatch.tasks.delivery.outgoing import beat
from regimewatch.tasks.delivery.sending import problem, send
from regimewatch.tasks.incidents.deciding import advance
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.stored import stored_state
from regimewatch.tasks.present.messages import compose
from regimewatch.tasks.settings.alerts import Destination
from tests.support.fits import Nights, fit, step, watched
from tests.support.webhook import serving

TOKEN = "s3cr3t-t0ken"


@pytest.fixture
def database(tmp_path):
    with locked(tmp_path / "r.duckdb", create=True) as store:
        night(store, fit(100))
        yield store


def night(database, tonight, destinations=("team",), health=()):
    with database.transaction() as db:
        as_of = tonight.job.index[-1].date()
        with stored_state(db, as_of) as state:
            news = advance(state, as_of, [watched("blog", tonight)], health)
        messages = compose(news, as_of, count_raised(db, as_of))
        outbox.enqueue(db, messages, as_of, destinations)
    return messages


def query(database, sql):
    with reading(database.path) as db:
        return db.sql(sql).fetchall()


def deliver(database, fits=None, **urls):
    destinations = {name: Destination(url=url) for name, url in urls.items()}
    return outbox.deliver(database, destinations, fits or {})


def test_stored_nights_decide_as_nights_in_memory_do_and_keep_only_what_moved(database):
    in_memory = Nights()
    fits = [fit(102, step(100, 0.6)), *(fit(days, step(101)) for days in (110, 110, 111))]
    for tonight in [*fits, fit(112, rest={101: 0.1}), fit(125, rest={101: 0.1})]:
        in_memory(tonight)
        sent = night(database, tonight)
        assert [message.body for message in sent] == [m.body for m in in_memory.messages]
    assert query(
        database, "SELECT status, probability FROM changepoint_history ORDER BY as_of"
    ) == [
        ("provisional", 0.6),
        ("confirmed", 1.0),
        ("confirmed", 0.1),
        ("retracted", 0.1),
    ]
    assert query(database, "SELECT kind FROM alerts ORDER BY raised_on") == [
        ("change",),
        ("retraction",),
    ]


def test_trouble_that_comes_back_on_the_same_date_is_a_new_message(database):
    for trouble in ["failing", "failing", None, "failing"]:
        night(database, fit(100), health=[Health("gold", trouble)])
    assert query(database, "SELECT count(*), count(DISTINCT message_id) FROM alerts") == [(3, 3)]


def test_each_destination_gets_each_message_once_and_a_failure_is_retried(database, hook):
    [message] = night(database, fit(110, step(100)), ["team", "me"])
    with serving() as mine:
        mine.status = 503
        [failure] = deliver(database, team=hook.url, me=mine.url)
        assert "Alerts to me were not delivered: it answered with HTTP status 503" in failure
        states = "SELECT destination, status, sent_at IS NOT NULL FROM alerts ORDER BY 1"
        assert query(database, states) == [("me", "failed", False), ("team", "sent", True)]
        mine.status = 200
        assert deliver(database, team=hook.url, me=mine.url) == []
        assert deliver(database, team=hook.url, me=mine.url) == []
    assert query(database, states) == [("me", "sent", True), ("team", "sent", True)]
    for server in (hook, mine):
        assert [post["message"] for post in server.received] == [message.body]


def test_a_crash_between_sending_and_marking_repeats_the_message_with_its_id(database, hook):
    [message] = night(database, fit(110, step(100)))
    unmarked = database.path.read_bytes()
    deliver(database, team=hook.url)
    database.path.write_bytes(unmarked)
    deliver(database, team=hook.url)
    assert [message.message_id in post["message"] for post in hook.received] == [True, True]


def test_a_chart_goes_with_the_message(database, hook):
    tonight = fit(110, step(100))
    night(database, tonight)
    deliver(database, {"blog": tonight}, team=hook.url)
    [chart] = hook.received[0]["attachments"]
    assert base64.b64decode(chart["base64"]).startswith(b"\x89PNG")


def test_a_chart_that_cannot_be_drawn_does_not_hold_up_its_message(hook):
    assert send(Destination(url=hook.url), "title", "body", chart=lambda: 1 / 0) is None
    assert hook.received[0]["message"] == "body"


def test_an_unset_variable_fails_only_its_destination(database, hook, monkeypatch):
    monkeypatch.setenv("TEAM_HOST", hook.address)
    monkeypatch.delenv("MY_URL", raising=False)
    night(database, fit(110, step(100)), ["team", "me"])
    [failure] = deliver(database, team="json://${TEAM_HOST}/x", me="${MY_URL}")
    assert "MY_URL is not set" in failure
    assert len(hook.received) == 1


@pytest.mark.parametrize("stall", ["silent", "drip"])
def test_a_destination_that_hangs_costs_two_timeouts_for_all_that_has_piled_up(
    database, hook, monkeypatch, stall
):
    night(database, fit(110, step(100)), health=[Health("gold", "stale"), Health("oil", "stale")])
    hook.status = 503
    deliver(database, team=hook.url)
    hook.status, hook.stall, hook.paths = 200, stall, []
    with monkeypatch.context() as impatient:
        impatient.setattr(outgoing, "SILENCE", 0.3)
        impatient.setattr(outgoing, "DEADLINE", 1.0)
        assert len(deliver(database, team=hook.url)) == 1
    assert len(hook.paths) == 2
    hook.stall = None
    assert deliver(database, team=hook.url) == []
    assert [post["title"] for post in hook.received] == [
        "gold has gone stale",
        "oil has gone stale",
        "blog fell 50%",
    ]


def test_without_a_destination_nothing_is_owed_to_a_later_one(database, hook):
    night(database, fit(110, step(100)), destinations=[])
    assert query(database, "SELECT destination, status FROM alerts") == [("console", "sent")]
    assert deliver(database, team=hook.url) == []
    assert hook.received == []


def test_a_mistyped_url_is_found_even_beside_a_good_one(hook):
    assert problem(Destination(url=hook.url)) is None
    for url in ["", f"jsn://{hook.address}/{TOKEN}", f"{hook.url}, jsn://{hook.address}/{TOKEN}"]:
        assert "not one that Apprise knows" in problem(Destination(url=url))


def test_the_heartbeat_is_called_and_its_failure_named(hook):
    url = SecretStr(f"http://{hook.address}/{TOKEN}")
    assert beat(url) is None
    assert hook.paths == [f"/{TOKEN}"]
    hook.status = 404
    assert beat(url) == "The heartbeat failed: it answered with HTTP status 404."
    assert "not an http" in beat(SecretStr(TOKEN))


def test_no_url_reaches_even_a_debug_log(hook, caplog):
    caplog.set_level(logging.DEBUG)
    hook.status = 500
    assert send(Destination(url=f"{hook.url}/{TOKEN}"), "title", "body")
    assert beat(SecretStr(f"http://{hook.address}/{TOKEN}"))
    assert len(hook.paths) == 2
    assert TOKEN not in caplog.text


def test_an_ack_and_its_note_outlive_later_nights(database):
    night(database, fit(102, step(100, 0.6)))
    [(identity,)] = query(database, "SELECT changepoint_id FROM changepoints")
    with database.transaction() as db:
        changepoints.acknowledge(db, identity[:6], "it's the redesign")
        with pytest.raises(StorageError, match="No changes have an id"):
            changepoints.acknowledge(db, "%", None)
    assert night(database, fit(120, step(101))) == []
    assert query(database, "SELECT status, note FROM changepoints") == [
        ("confirmed", "it's the redesign")
    ]
