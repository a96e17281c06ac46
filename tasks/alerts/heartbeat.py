"""Tells a monitor that a night was stored, so that it can notice when none is."""

import requests
from pydantic import SecretStr

from regimewatch.tasks.alerts import outgoing
from regimewatch.tasks.errors import SettingsError


def beat(url: SecretStr) -> str | None:
    """Request the URL. Returns a sentence, without the URL, if that fails."""
    try:
        address = outgoing.reveal(url)
        reply = outgoing.within_deadline(lambda: requests.get(address, timeout=outgoing.SILENCE))
    except SettingsError as error:
        cause = str(error)
    except ValueError:
        cause = "it is not an http:// or https:// URL"
    except OSError:
        cause = "it could not be reached, or did not answer in time"
    else:
        if reply.ok:
            return None
        cause = f"it answered with HTTP status {reply.status_code}"
    return f"The heartbeat failed: {cause}."
