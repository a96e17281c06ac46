"""Regimewatch: when a series changed, by how much, and how sure that is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regimewatch.api.costing import impact
    from regimewatch.api.detecting import detect, detect_many
    from regimewatch.api.explaining import explain
    from regimewatch.api.persistence import ar1_posterior
    from regimewatch.api.reading import read_series
    from regimewatch.api.replaying import replay
    from regimewatch.api.result import Result

__all__ = [
    "Result",
    "ar1_posterior",
    "detect",
    "detect_many",
    "explain",
    "impact",
    "read_series",
    "replay",
]

# Loaded on first use, so that commands which need no JAX or pandas start without them.
_HOMES = {
    "Result": "result",
    "ar1_posterior": "persistence",
    "detect": "detecting",
    "detect_many": "detecting",
    "explain": "explaining",
    "impact": "costing",
    "read_series": "reading",
    "replay": "replaying",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'regimewatch' has no attribute {name!r}")
    return getattr(import_module(f"regimewatch.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
