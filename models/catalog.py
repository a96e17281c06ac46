"""Which module a model's name stands for."""

from importlib import import_module
from typing import cast

from regimewatch.models.options import Options
from regimewatch.models.regimes.model import Model


def model_for(options: Options) -> Model:
    """The module in `regimes` that has the model's name."""
    name = str(options.model)
    if name == "correlation" and options.basis == "levels":
        name = "correlation_levels"
    return cast(Model, import_module(f"regimewatch.models.regimes.{name}"))
