"""Requests to a service: few retries, its own waiting times, and no secret in any error."""

import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from time import sleep
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Unavailable
from regimewatch.tasks.sources.secrets import without
from regimewatch.tasks.sources.turns import Turn

LONGEST_WAIT = 120  # seconds. A service that asks for more is left alone until the next run
MOST_FAILURES = 8  # of all of a night's series together. GA4 shuts out a client after 10


class Refused(InputError):
    """A service turned a request down, so there is no point in repeating it."""

    def __init__(self, status: int, said: str) -> None:
        super().__init__(said)
        self.status, self.said = status, said


class Client:
    """One series' line to a service. `login` gives the headers that say who is asking."""

    def __init__(self, title: str, address: str, turn: Turn) -> None:
        self.title, self.address, self.turn = title, address.rstrip("/"), turn
        self.login: Callable[[], Mapping[str, str]] = dict
        self.secrets: list[str] = []
        self.forgets_failures = True  # once a request has succeeded
        self.session = requests.Session()
        self.session.headers["User-Agent"] = f"Regimewatch/{version('regimewatch')}"

    def ask(self, method: str, path: str, **content: Any) -> Any:
        """The reply's JSON. Raises `Refused`, or `Unavailable` once the retries are used up."""
        with self.turn.lock:
            delays = list(base.RETRY_DELAYS)
            while not self.turn.closed:
                try:
                    return self._try(method, path, content)
                except _Busy as busy:
                    wait = max(busy.wait, delays.pop(0)) if delays else None
                    if busy.wait > LONGEST_WAIT:
                        self.turn.closed = f"{busy} It asks to wait {busy.wait:,.0f} seconds."
                    elif wait is None:
                        self.turn.closed = str(busy) if busy.is_limit or busy.wait else ""
                        raise Unavailable(str(busy)) from None
                    elif self.turn.failures >= MOST_FAILURES:
                        self.turn.closed = str(busy)
                    else:
                        sleep(wait)
        raise Unavailable(self.turn.closed)

    def _try(self, method: str, path: str, content: Mapping[str, Any]) -> Any:
        reply = self._send(method, path, content)
        status = reply.status_code
        if status == 429:
            cause = f"{self.title} refused: too many requests, or a quota is used up (HTTP 429)."
            raise _Busy(cause, _retry_after(reply), is_limit=True)
        if status >= 500:
            raise self._failure(f"failed (HTTP {status})", _retry_after(reply))
        if reply.is_redirect:  # following it could hand the key to another host
            raise InputError(f"{self.title} redirects the request. Give the address that it uses.")
        try:
            found = json.loads(reply.content)
        except ValueError:
            if reply.ok:
                raise self._failure("sent something other than a report") from None
            found = None  # a proxy's error page, which may repeat the request
        if not reply.ok:
            raise self.refusal(status, found)
        if self.forgets_failures:
            self.turn.failures = 0
        return found

    def _send(self, method: str, path: str, content: Mapping[str, Any]) -> requests.Response:
        try:
            headers = self.login()
            return self.session.request(
                method,
                self.address + path,
                headers=headers,
                auth=_as_it_is if "Authorization" in headers else None,  # or .netrc replaces it
                timeout=(base.TIMEOUT, 3 * base.TIMEOUT),  # large reports take a while
                allow_redirects=False,
                **content,
            )
        except Unavailable as error:
            raise _Busy(str(error)) from None
        except InputError:
            raise
        except ValueError:
            raise InputError(f"The address or the key for {self.title} is malformed.") from None
        except OSError as error:
            cause = type(error).__name__
        raise self._failure(f"could not be reached, or broke off ({cause})")

    def _failure(self, what: str, wait: float = 0) -> "_Busy":
        self.turn.failures += 1
        return _Busy(f"{self.title} {what}.", wait)

    def refusal(self, status: int, reply: Any) -> Refused:
        """An error with the service's own explanation, wherever its JSON has that."""
        while isinstance(reply, dict):
            reply = next((reply[key] for key in ("error", "message", "detail") if key in reply), "")
        return Refused(status, without(self.secrets, reply if isinstance(reply, str) else ""))


class _Busy(Exception):
    def __init__(self, cause: str, wait: float = 0, *, is_limit: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.is_limit = wait, is_limit


def _as_it_is(request: requests.PreparedRequest) -> requests.PreparedRequest:
    return request


def _retry_after(reply: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
