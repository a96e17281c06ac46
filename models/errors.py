"""The error that a fit raises for input it cannot use."""


class FitError(ValueError):
    """The data or the options do not allow a fit. The message says why."""
