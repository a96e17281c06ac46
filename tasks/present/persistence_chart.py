"""The chart of an AR(1)'s posteriors, under each assumption on its first value."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from regimewatch.models.job import Floats
from regimewatch.models.options import Initial
from regimewatch.tasks.present.chart import BLUE, GREY, INK, ORANGE

_HEADINGS = {"rho": "Persistence, rho", "sigma": "Noise, sigma"}
_ASSUMPTIONS = {
    "conditional": ("First value taken as given", BLUE),
    "stationary": ("First value drawn from the stationary distribution", ORANGE),
}


def draw(figure: Figure, draws: Mapping[Initial, Mapping[str, Floats]]) -> Figure:
    """Fill an empty figure with each parameter's two densities."""
    figure.set_size_inches(9, 3.4)
    figure.set_layout_engine("constrained")
    for panel, (name, heading) in zip(figure.subplots(1, 2), _HEADINGS.items(), strict=True):
        for initial, parameters in draws.items():
            values, (label, colour) = parameters[name].ravel(), _ASSUMPTIONS[initial]
            grid = np.linspace(values.min(), values.max(), 200)
            density = gaussian_kde(values)(grid)
            panel.plot(grid, density, color=colour, label=label)
            panel.fill_between(grid, density, color=colour, alpha=0.2, linewidth=0)
        panel.set_title(heading, loc="left", size=10, color=INK)
        panel.set(yticks=[], ylim=(0, None))
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.spines["bottom"].set_color(GREY)
    figure.legend(handles=panel.lines, loc="outside lower center", ncols=2, frameon=False)
    return figure
