"""Errors whose message is written for the user, and holds no key or URL."""


class InputError(ValueError):
    """A file or a reply cannot be read. The message gives the place, the cause and the remedy."""


class MissingColumnError(InputError):
    """A file lacks a column that was asked for."""


class SettingsError(ValueError):
    """The settings, or a command's arguments, are wrong."""
