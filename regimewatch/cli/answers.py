"""What `detect` prints of a fit: in words, or as JSON."""

from collections.abc import Sequence
from typing import Any

from regimewatch.cli.output import print_table, records, say
from regimewatch.models.exact.comparison import compare_blocks
from regimewatch.models.fit import Fit
from regimewatch.tasks.present.summary import regime_table, remarks, summarize
from regimewatch.tasks.present.timeline import Timeline

_MEASURES = {
    "r_squared": "R² {:.3f}",
    "log_likelihood": "log-likelihood {:.1f}",
    "aic": "AIC {:.1f}",
    "bic": "BIC {:.1f}",
    "r_hat": "R-hat {:.3f}",
    "ess": "effective draws {:,.0f}",
    "divergences": "divergences {:.0f}",
}


def print_in_words(fits: Sequence[Fit], notes: Sequence[str]) -> None:
    """A sentence and a table for each fit, then the notes on them all."""
    for fit in fits:
        say(f"{summarize(fit)}\n")
        print_table(*regime_table(Timeline.of(fit)))
        say()
        if _is_regression(fit) or "r_hat" in fit.fit:
            known = [text.format(fit.fit[key]) for key, text in _MEASURES.items() if key in fit.fit]
            say(f"This fit: {', '.join(known)}.\n")
        if _is_regression(fit):
            table = compare_blocks(fit, once=True).round(3).reset_index()
            title = "Each number of blocks, with sudden changes. A lower AIC or BIC is better."
            print_table(list(table), table.itertuples(index=False), title)
            say()
    for note in dict.fromkeys([*notes, *(note for fit in fits for note in remarks(fit))]):
        say(f"Note: {note}")


def record(fit: Fit, notes: Sequence[str]) -> dict[str, Any]:
    """A fit as plain values."""
    sizes = {
        name: [getattr(change, name) for change in fit.boundaries]
        for name in ("certainty", "before", "after")
    }
    blocks = compare_blocks(fit, once=True).reset_index() if _is_regression(fit) else None
    return {
        "series": fit.job.names[0],
        "against": fit.job.names[1],
        "model": fit.model,
        "summary": summarize(fit),
        "changepoints": records(fit.changepoints.assign(**sizes)),
        "regimes": records(fit.regimes),
        "incidents": records(fit.incidents),
        "block_probability": fit.block_probability.to_dict(),
        "block_comparison": None if blocks is None else records(blocks),
        "fit": fit.fit,
        "converged": fit.converged,
        "notes": [*notes, *remarks(fit)],
    }


def _is_regression(fit: Fit) -> bool:
    return "r_squared" in fit.fit
