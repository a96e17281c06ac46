"""Logging in to Google with a key file. Nothing is looked for anywhere else."""

import json
import os
from pathlib import Path
from typing import Any, ClassVar

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.base import FilePath
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.service import Service
from regimewatch.tasks.sources.base import Unavailable

VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"


class GoogleService(Service):
    """What GA4 and Search Console share."""

    scope: ClassVar[str]
    api: ClassVar[str]  # its name in the Cloud console
    access: ClassVar[str]  # where an account is let in
    quota_by_site: ClassVar = True

    key_file: FilePath | None = None

    def log_in(self, client: Client) -> None:
        from google.auth import exceptions
        from google.auth.transport.requests import Request

        credentials, transport = self._credentials(), Request(client.session)

        def exchange(**request: Any) -> Any:
            return transport(**request | {"timeout": base.TIMEOUT})

        def login() -> dict[str, str]:
            # Unlike AuthorizedSession, this asks no host but the one that the key file names.
            if not credentials.valid:
                try:
                    credentials.refresh(exchange)
                except exceptions.GoogleAuthError as error:
                    if error.retryable or isinstance(error, exceptions.TransportError):
                        raise Unavailable("Google's login could not be reached.") from None
                    raise InputError(
                        f"Google refused the key of {self._account()}. Make a new key in the "
                        "Cloud console, and check that this machine's clock is right."
                    ) from None
                client.secrets.append(credentials.token)
            headers: dict[str, str] = {}
            credentials.apply(headers)
            return headers

        client.login = login

    def advice(self, refused: Refused) -> str | None:
        said = refused.said.lower()
        if refused.status == 401:
            return f"Google did not accept the login of {self._account()}. Make a new key."
        if refused.status != 403 or "scopes" in said:
            return None
        if "has not been used" in said or "disabled" in said:
            project = self._key().get("project_id") or "of the key"
            return f"Enable the {self.api} in the Cloud project {project}, under APIs & Services."
        if "quota" in said or "rate limit" in said:
            return f"{self.title}'s quota is used up for now."
        return f"{self.title} denies access to {self.site}. Add {self._account()} {self.access}."

    def _credentials(self) -> Any:
        from google.oauth2 import credentials, service_account

        key, scopes = self._key(), [f"https://www.googleapis.com/auth/{self.scope}"]
        load: Any = service_account.Credentials.from_service_account_info
        if key.get("type") == "authorized_user":
            load = credentials.Credentials.from_authorized_user_info
        try:
            return load(key, scopes=scopes)
        except (ValueError, TypeError):
            raise InputError(_NO_KEY) from None

    def _key(self) -> dict[str, Any]:
        path = self.key_file or key_path(self.title)
        try:
            return dict(json.loads(Path(path).expanduser().read_bytes()))
        except OSError as error:  # without the path, which may be the key itself
            given = "key_file" if self.key_file else VARIABLE
            raise InputError(
                f"The file that {given} names cannot be read: {error.strerror}."
            ) from None
        except (ValueError, TypeError):
            raise InputError(_NO_KEY) from None

    def _account(self) -> str:
        return str(self._key().get("client_email", "your Google account"))


def key_path(who_needs_it: str) -> str:
    """The key file that the environment names."""
    if path := os.environ.get(VARIABLE, "").strip():
        return path
    raise InputError(
        f"{who_needs_it} needs the JSON key of a service account. Put its path in {VARIABLE}."
    )


_NO_KEY = (
    "The key file does not hold a service account's key. Download one as JSON from the Cloud "
    "console, under IAM & Admin, Service Accounts, Keys."
)
