import os
from unittest.mock import patch

import pytest
from apprise import Apprise
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import make_url

from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.variables import filled_url

PASSWORDS = st.text("ab1 :/?#[]@!$&'()*+,;=%\\{}<>\"é€", min_size=1, max_size=12)


@settings(max_examples=60)
@given(PASSWORDS)
@example("p:ss")
@example("100%41")
@example("${OTHER}")
@example("a, json://b")
def test_any_password_arrives_as_it_is(password):
    with patch.dict(os.environ, PASSWORD=password):
        assert make_url(filled_url("postgresql://me:${PASSWORD}@db/shop")).password == password
        for template in (
            "json://me:${PASSWORD}@127.0.0.1/hook",
            "mailtos://me:${PASSWORD}@example.com?to=you@example.com",
            "mailtos://example.com?user=me&pass=${PASSWORD}&to=you@example.com",
        ):
            [service] = Apprise(filled_url(template))
            # Apprise itself trims the spaces around a query's value.
            expected = password.strip() if "pass=" in template else password
            assert (service.user, service.password) == ("me", expected), template


@pytest.mark.parametrize(
    ("template", "value", "url"),
    [
        ("${V}", " json://me:p%3Ass@host/a?b=c\n", "json://me:p%3Ass@host/a?b=c"),
        ("${V}?to=you@example.com", "mailto://me:p@host", "mailto://me:p@host?to=you@example.com"),
        ("json://${V}/hook", "host:8080", "json://host:8080/hook"),
        ("slack://${V}/@me", "T1/B2/c3", "slack://T1/B2/c3/@me"),
        ("tgram://${V}/42", "123:abc", "tgram://123:abc/42"),
        ("sqlite:///${V}", "/data/shop.db", "sqlite:////data/shop.db"),
        ("json://${V}@host", "me:p:ss", "json://me:p%3Ass@host"),
        ("mailto://${V}:p@host", "me@example.com\r", "mailto://me%40example.com:p@host"),
    ],
)
def test_a_variable_may_be_any_part_of_the_url(template, value, url, monkeypatch):
    monkeypatch.setenv("V", value)
    assert filled_url(template) == url


def test_an_unset_variable_is_named(monkeypatch):
    monkeypatch.delenv("V", raising=False)
    with pytest.raises(SettingsError, match="variable V is not set"):
        filled_url("json://me:${V}@host")
