"""One message to one destination, through Apprise. No text from here holds a URL."""

import logging
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from regimewatch.tasks.delivery import outgoing
from regimewatch.tasks.delivery.shortening import shortened
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.alerts import Destination

if TYPE_CHECKING:
    from apprise import Apprise, AttachBase, NotifyBase

_STATUS = re.compile(r"error=(\d{3})\b")  # how most of Apprise's services log a refusal
_SMALL = 1600  # the limit of the roomiest SMS services. Up to it, a message is never sent in parts


class Failure(NamedTuple):
    """Why a destination did not take a message."""

    cause: str
    stalled: bool = False  # finding that out took a timeout


def problem(destination: Destination) -> str | None:
    """What is wrong with a destination's URL, found without sending anything."""
    try:
        _services(destination)
    except SettingsError as error:
        return str(error)
    return None


def send(
    destination: Destination, title: str, body: str, chart: Callable[[], bytes] | None = None
) -> Failure | None:
    """Send a message, with a PNG chart if the destination takes one."""
    try:
        services = _services(destination)
    except SettingsError as error:
        return Failure(str(error))
    takes_chart = any(service.attachment_support for service in services)
    attach = _attachment(chart) if chart and takes_chart else None
    started = time.monotonic()
    try:
        results = outgoing.within_deadline(
            lambda: [_notify(service, title, body, attach) for service in services]
        )
    except TimeoutError:
        return Failure(f"it did not finish within {outgoing.DEADLINE:g} seconds", stalled=True)
    if all(results):
        return None
    # Apprise's own words may quote the URL, so only the status is passed on.
    said = " ".join(entry.message for result in results for entry in result.logs())
    if status := _STATUS.search(said):
        return Failure(f"it answered with HTTP status {status[1]}")
    stalled = time.monotonic() - started > outgoing.SILENCE / 3
    return Failure("it could not be reached, or did not accept the message", stalled)


def _notify(service: "NotifyBase", title: str, body: str, attach: "AttachBase | None") -> Any:
    from apprise import Apprise, NotifyBase, OverflowMode

    if service.socket_read_timeout == NotifyBase.socket_read_timeout:
        service.socket_read_timeout = outgoing.SILENCE  # or a slow server gets it every night
    if service.overflow_mode == OverflowMode.UPSTREAM:  # the URL does not say what to do
        service.overflow_mode = OverflowMode.SPLIT  # or a long digest is refused for ever
        limit = service.body_maxlen
        if limit <= _SMALL and len(f"{title}\r\n{body}".encode()) > limit:
            if service.title_maxlen > 0 and not service.overflow_amalgamate_title:
                body = shortened(title, body, limit)
            else:
                title, body = "", shortened(title, body, limit)
    alone = Apprise(service, asset=service.asset)
    attach = attach if service.attachment_support else None
    return alone.notify(body, title, body_format="text", attach=attach)


def _attachment(chart: Callable[[], bytes]) -> "AttachBase | None":
    from apprise.attachment.memory import AttachMemory

    try:
        return AttachMemory(chart(), name="chart.png", mimetype="image/png")
    except Exception as error:  # the alert matters more than its picture
        logging.getLogger(__name__).warning("An alert goes without its chart: %s", error)
        return None


def _services(destination: Destination) -> "Apprise":
    # Apprise loads some 150 plugins, which a night with nothing to send can do without.
    from apprise import Apprise, AppriseAsset

    services = Apprise(asset=AppriseAsset(async_mode=False, service_timeout=0))
    if not services.add(outgoing.reveal(destination.url)) or not services:
        raise SettingsError(
            "its url is not one that Apprise knows; a plain webhook is jsons://host/path"
        )
    return services
