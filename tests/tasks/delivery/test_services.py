"""Email, through a real SMTP server, and services that take only short texts."""

import socket
from datetime import date
from email import message_from_bytes
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from apprise.plugins.custom_json import NotifyJSON

from regimewatch.storage.database import locked, reading
from regimewatch.storage.runs import start_run
from regimewatch.tasks.delivery import outbox
from regimewatch.tasks.delivery.sending import send
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.present.messages import compose
from regimewatch.tasks.settings.alerts import Destination
from tests.support.fits import Nights, fit, step

DAY = date(2024, 1, 1)
PASSWORD = "p:ss@w/rd?#%41 &+"


class Mailbox:
    def __init__(self):
        self.subjects = []

    async def handle_DATA(self, server, session, envelope):
        subject = message_from_bytes(envelope.content)["Subject"]
        if "casino" in subject:
            return "554 5.7.1 Refused as spam"
        self.subjects.append(subject)
        return "250 OK"


@pytest.fixture
def mail(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(
        Mailbox(),
        "127.0.0.1",
        port,
        auth_require_tls=False,
        authenticator=lambda *given: AuthResult(success=given[-1].password == PASSWORD.encode()),
    )
    server.start()
    monkeypatch.setenv("PASSWORD", PASSWORD)
    url = f"mailto://me:${{PASSWORD}}@127.0.0.1:{port}?from=me@example.com&to=you@example.com"
    yield SimpleNamespace(subjects=server.handler.subjects, to={"me": Destination(url=url)})
    server.stop()


def test_a_refused_email_holds_up_no_other_and_is_given_up_in_the_end(mail, tmp_path, monkeypatch):
    def night(*stale):
        with store.transaction() as db:
            news = [Health(name, "stale") for name in stale]
            outbox.enqueue(db, compose(news, DAY, start_run(db, DAY)), DAY, mail.to)
        return outbox.deliver(store, mail.to, {})

    monkeypatch.setattr(outbox, "MOST_REFUSALS", 3)
    with locked(tmp_path / "r.duckdb", create=True) as store:
        for failures in (night("casino", "gold"), night("oil")):
            assert ["tries again" in failure for failure in failures] == [True]
        assert ["given up" in failure for failure in night()] == [True]
        assert night() == []
    assert mail.subjects == ["gold has gone stale", "oil has gone stale"]
    with reading(store.path) as db:
        assert db.sql("SELECT watch FROM alerts WHERE status = 'refused'").fetchall() == [
            ("casino",)
        ]


@pytest.fixture
def sms(hook, monkeypatch):
    """The webhook, with the limits that Apprise gives a service for SMS."""
    monkeypatch.setattr(NotifyJSON, "body_maxlen", 160)
    monkeypatch.setattr(NotifyJSON, "title_maxlen", 0)

    def texts(message, options=""):
        assert send(Destination(url=hook.url + options), message.title, message.body) is None
        return [post["message"] for post in hook.received]

    return texts


def test_a_digest_is_one_text(sms):
    [digest] = compose([Health(f"page{n}", "stale", last_date=DAY) for n in range(20)], DAY)
    [text] = sms(digest)
    assert text.startswith("Regimewatch: 20 alerts. page0 has gone stale. page1 has gone stale.")
    assert text.endswith(f"More in the report. {digest.message_id}")
    assert (len(text) <= 160, text.isascii()) == (True, True)
    assert len(sms(digest, "?overflow=split")) > 5


def test_an_alert_is_one_text(sms):
    nights = Nights()
    nights(fit(100))
    nights(fit(110, step(100)))
    [text] = sms(nights.messages[0])
    assert text.startswith("blog fell 50%, from 100 to 50")
    assert text.endswith(f". {nights.messages[0].message_id}")
