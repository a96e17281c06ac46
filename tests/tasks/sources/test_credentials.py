"""Errors say what to do, and never hold a secret."""

import json
import logging

import pytest
from pydantic import ValidationError

from tests.support.analytics import KEY, Reply
from tests.support.google import ACCOUNT, TOKEN, error
from tests.tasks.sources.conftest import at

GOOGLE = ("ga4", "search_console")
VARIABLES = {"plausible": "PLAUSIBLE_API_KEY", "matomo": "MATOMO_TOKEN_AUTH"}


@at(*GOOGLE)
def test_one_token_serves_a_whole_backfill(site):
    site.server.page = 10
    site.night()
    assert (site.server.logins, len(site.server.requests) > 5) == (1, True)


@at(*GOOGLE)
def test_the_account_to_add_is_named(site, waits):
    site.server.site = "another"
    assert f"Add {ACCOUNT}" in site.night().problems[0]
    assert waits == []


@at(*GOOGLE)
def test_the_api_to_enable_is_named(site):
    site.server.script = [error(403, "It has not been used in project 1 before or it is disabled.")]
    assert "API in the Cloud project shop-123" in site.night().problems[0]


@at("ga4")
def test_a_revoked_key(site, tmp_path):
    site.configure(key_file=site.server.write_key(tmp_path / "old.json", serial=1))
    assert f"refused the key of {ACCOUNT}" in site.night().problems[0]


@at("ga4")
@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "needs the JSON key"),
        ("PRIVATE", "does not hold"),
        (json.dumps({"type": "external_account", "token_url": "PRIVATE"}), "does not hold"),
    ],
)
def test_nothing_but_a_key_file_is_tried(site, monkeypatch, tmp_path, content, said):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    if content:
        (tmp_path / "key.json").write_text(content)
        site.configure(key_file=tmp_path / "key.json")
    [problem] = site.night().problems
    assert (said in problem, "PRIVATE" in problem, site.server.logins) == (True, False, 0)


@at("ga4")
def test_a_key_in_place_of_its_path_is_not_repeated(site, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", '{"private_key": "PRIVATE"}')
    [problem] = site.night().problems
    assert ("cannot be read" in problem, "PRIVATE" in problem) == (True, False)


@at(*VARIABLES)
@pytest.mark.parametrize("key", ["wr0ng", "wr0ng\nline", ""])
def test_a_wrong_key(site, monkeypatch, key):
    monkeypatch.setenv(VARIABLES[site.key], key)
    [problem] = site.night().problems
    assert VARIABLES[site.key] in problem or "malformed" in problem
    assert "wr0ng" not in problem


@at(*VARIABLES)
def test_a_key_file_as_notepad_saves_it(site, monkeypatch, tmp_path):
    monkeypatch.delenv(VARIABLES[site.key])
    (tmp_path / "key").write_text(f"{KEY}\r\n", "utf-8-sig")
    site.configure(key_file=tmp_path / "key")
    assert site.night().problems == ()


@at(*GOOGLE, *VARIABLES)
def test_a_reply_that_repeats_the_secret(site, caplog):
    caplog.set_level(logging.DEBUG)
    secret = TOKEN if site.key in GOOGLE else KEY
    site.server.script = [error(400, f"Bad field in a request with {secret}.")]
    assert "Bad field in a request with ***." in site.night().problems[0]
    assert secret not in caplog.text
    assert "PRIVATE KEY" not in caplog.text


@at("matomo")
def test_a_redirect_is_not_followed(site):
    site.server.script = [Reply("", 307, [("Location", f"{site.server.url}/elsewhere")])]
    assert ("redirects" in site.night().problems[0], len(site.server.requests)) == (True, 1)


@at("wikipedia")
@pytest.mark.parametrize(
    "name",
    [
        "AC/DC (é?)",
        "en.wikipedia.org/aC/DC_(é?)",
        "https://en.m.wikipedia.org/wiki/AC/DC_(%C3%A9%3F)#x",
    ],
)
def test_a_page_however_it_is_named(site, name):
    site.server.title = "AC/DC_(é?)"
    assert "Check the name" in site.night().problems[0]
    site.configure(wikipedia=name)
    assert site.night().problems == ()


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"ga4": "G-ABC123"}, "the property's number"),
        ({"ga4": 1, "metric": ["users", "views"], "split_by": "page"}, "one metric"),
        ({"ga4": 1, "split_by": ["page", "pagePath"]}, "twice"),
        ({"search_console": "example.com", "metric": "users"}, "clicks, impressions"),
        ({"matomo": 1, "split_by": "colour"}, "page, channel"),
        ({"wikipedia": "Gold", "where": {"device": "phone"}}, "mobile-web"),
    ],
)
def test_wrong_settings(observer, table, said):
    with pytest.raises(ValidationError, match=said):
        observer.configure(site=table)
