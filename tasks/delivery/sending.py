"""One message to one destination, through Apprise. No text from here holds a URL."""

import logging
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from regimewatch.tasks.delivery import outgoing
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.alerts import Destination

if TYPE_CHECKING:
    from apprise import Apprise, AttachBase

_STATUS = re.compile(r"error=(\d{3})\b")  # how Apprise's services log a refusal


class Failure(NamedTuple):
    """Why a destination did not take a message."""

    cause: str
    answered: bool = False  # it refused this message, and may yet take another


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
        takes_chart = all(service.attachment_support for service in services)
        attach = _attachment(chart) if chart and takes_chart else None
        result = outgoing.within_deadline(
            lambda: services.notify(body, title, body_format="text", attach=attach)
        )
    except SettingsError as error:
        return Failure(str(error))
    except TimeoutError:
        return Failure(f"it did not finish within {outgoing.DEADLINE:g} seconds")
    if result:
        return None
    # Apprise's own words may quote the URL, so only the status is passed on.
    if status := _STATUS.search(" ".join(entry.message for entry in result.logs())):
        return Failure(f"it answered with HTTP status {status[1]}", answered=True)
    return Failure("it could not be reached, or did not accept the message in time")


def _attachment(chart: Callable[[], bytes]) -> "AttachBase | None":
    from apprise.attachment.memory import AttachMemory

    try:
        return AttachMemory(chart(), name="chart.png", mimetype="image/png")
    except Exception as error:  # the alert matters more than its picture
        logging.getLogger(__name__).warning("An alert goes without its chart: %s", error)
        return None


def _services(destination: Destination) -> "Apprise":
    # Apprise loads some 150 plugins, which a night with nothing to send can do without.
    from apprise import Apprise, AppriseAsset, NotifyBase, OverflowMode

    services = Apprise(asset=AppriseAsset(async_mode=False, service_timeout=0))
    if not services.add(outgoing.reveal(destination.url)) or not services:
        raise SettingsError(
            "its url is not one that Apprise knows; a plain webhook is jsons://host/path"
        )
    for service in services:
        if service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.SPLIT  # or a long digest is refused for ever
        if service.socket_read_timeout == NotifyBase.socket_read_timeout:
            service.socket_read_timeout = outgoing.SILENCE  # or a slow server gets it every night
    return services
