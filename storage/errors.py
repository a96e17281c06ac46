"""The error that storage raises for a database it cannot use."""


class StorageError(Exception):
    """The database cannot be opened, written or queried. The message says what to do."""
