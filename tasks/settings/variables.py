"""Fill in the `${NAME}`s of a URL from the environment."""

import os
import re
from urllib.parse import quote

from regimewatch.tasks.errors import SettingsError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# The places that hold one value, in which no character may be taken for the URL's own.
_ONE_VALUE = re.compile(r"(?<=://)[^/?\s]*(?=@)|[?&][^=&\s]*=[^&\s]*")


def filled_url(template: str) -> str:
    """The URL with its variables' values. Raises SettingsError, which never quotes a value.

    A user, a password or a query's value is percent-encoded, so it may hold any character.
    Anywhere else a variable is a piece of URL, or all of one, and goes in as it is.
    """
    places = [range(*place.span()) for place in _ONE_VALUE.finditer(template)]

    def fill(variable: re.Match[str]) -> str:
        # A file of variables that was saved on Windows leaves a return after each value.
        value = os.environ.get(variable[1], "").rstrip("\r\n")
        if not value:
            raise SettingsError(f"the environment variable {variable[1]} is not set")
        if not any(variable.start() in place for place in places):
            return value.strip()
        is_whole_login = template[: variable.start()].endswith("://") and template.startswith(
            "@", variable.end()
        )
        parts = value.split(":", 1) if is_whole_login else [value]
        return ":".join(quote(os.fsencode(part), safe="") for part in parts)

    return _VARIABLE.sub(fill, template).strip()
