"""A night's series take turns at each service, and share what they learn of its limits."""

import threading
from dataclasses import dataclass, field


@dataclass
class Turn:
    """One quota, which takes one request at a time."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    failures: int = 0
    closed: str = ""  # why nothing more is asked tonight


class Turns:
    """A night's turns."""

    def __init__(self) -> None:
        self._by_quota: dict[tuple[str, ...], Turn] = {}

    def at(self, *quota: str) -> Turn:
        """The turn of everything that draws on this quota."""
        return self._by_quota.setdefault(quota, Turn())
