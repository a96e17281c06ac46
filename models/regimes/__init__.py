"""The models. Each module here has a `MODEL`, and is chosen by its file's name."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from regimewatch.models.errors import FitError
from regimewatch.models.options import Basis, Options

if TYPE_CHECKING:
    from regimewatch.models.job import Job
    from regimewatch.models.model import Model


def names() -> list[str]:
    """Every model's name. Listing them loads no numerical library."""
    return [module.name for module in pkgutil.iter_modules(__path__)]


@cache
def model_named(name: str, basis: Basis | None = None) -> "Model":
    """The model of that name, in its form for `basis` if it has several."""
    try:
        model: Model = import_module(f"{__name__}.{name}").MODEL
    except (ModuleNotFoundError, AttributeError):
        if name in names():
            raise
        raise FitError(f"model must be one of {', '.join(names())}, not {name!r}.") from None
    return model.by_basis.get(basis, model)


def model_for(options: Options) -> "Model":
    """The model of options in which one is set."""
    return model_named(str(options.model), options.basis)


def default_name(job: "Job") -> str:
    """The model for a job that names none."""
    if job.x is not None:
        return "correlation"
    from regimewatch.models.numerics.wandering import is_like_a_price
    from regimewatch.models.traffic.likeness import is_like_traffic

    if job.options.basis == "changes":
        return "volatility"
    traffic = is_like_traffic(job)
    # A price may be a whole number too, but then it keeps a market's calendar, or none.
    traded = job.spacing is None or (job.period == "day" and (job.index.day_of_week < 5).all())
    if (traded or not traffic) and not job.options.basis and is_like_a_price(job.y):
        return "volatility"
    return "counts" if traffic else "level"


def checked(options: Options) -> Options:
    """The options, unless they ask of a model what it cannot do."""
    if options.model is not None:
        model_for(options).check_options(options)
    if options.countries:
        from regimewatch.models.traffic.holidays import holidays_of

        holidays_of(tuple(options.countries), 2020, 2020)
    return options
