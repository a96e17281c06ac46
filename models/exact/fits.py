"""Exact fits: which posteriors a job needs, and the `Fit` that they make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from regimewatch.models.aspects import LEAST_CERTAINTY, Move
from regimewatch.models.engine.problem import Posterior
from regimewatch.models.errors import FitError
from regimewatch.models.exact.batching import answer
from regimewatch.models.exact.queries import Answer, Query
from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Job
from regimewatch.models.model import Description
from regimewatch.models.numerics.spans import Spans
from regimewatch.models.regimes import model_for


def fit_exact(jobs: Sequence[Job], once: bool = False) -> list[Fit | FitError]:
    """Fit each job by the exact engine, whatever its `method`."""
    queries = [_queries(job, once) for job in jobs]
    answers = answer([query for own in queries for query in own])
    return [
        alone(_assemble, job, own, [next(answers) for _ in own])
        for job, own in zip(jobs, queries, strict=True)
    ]


def alone(make: Callable[..., Fit], *arguments: Any) -> Fit | FitError:
    """The fit, or its failure as a value, so that one series cannot spoil a batch."""
    try:
        return make(*arguments)
    except FitError as error:
        return error
    except Exception as error:
        return FitError(f"The fit failed, through a fault in Regimewatch: {error!r}")


def fit_measures(description: Description, spans: Spans) -> dict[str, Any]:
    """The log-likelihood and the information criteria. Each change counts as one parameter."""
    log_likelihood, size = description.log_likelihood, description.size + len(spans) - 1
    measures = {
        "log_likelihood": log_likelihood,
        "parameters": size,
        "aic": 2 * size - 2 * log_likelihood,
        "bic": size * float(np.log(spans.ends[-1])) - 2 * log_likelihood,
    }
    if description.r_squared is not None:
        measures["r_squared"] = description.r_squared
    return measures


def _queries(job: Job, once: bool) -> list[Query]:
    """The free posterior, which alone decides how sure a change is; then the shown one if other."""
    options, model = job.options, model_for(job.options)
    inputs = model.inputs(job)
    persistent = inputs if options.errors == "ar1" else model.inputs(_persistent(job))
    free = Query(model, persistent, options.min_length, once=once)
    if options.breaks is not None:
        return [free, Query(model, inputs, 1, len(options.breaks) + 1, options.breaks, once=once)]
    if options.blocks or inputs.flavour != persistent.flavour:
        return [free, Query(model, inputs, options.min_length, options.blocks, once=once)]
    return [free]


def _persistent(job: Job) -> Job:
    """The job as the free posterior sees it, which also sizes the changes that alert."""
    if job.options.errors == "ar1":
        return job
    return replace(job, options=replace(job.options, errors="ar1"))


def _assemble(job: Job, queries: Sequence[Query], answers: Sequence[Answer]) -> Fit:
    if any(own.posterior.by_count.sum() < 0.99 for own in answers):
        raise FitError(
            f"The {job.options.model} model finds thousands of changes here, more than it can "
            'list. Use model="counts" or "level", which allow for noise, or raise min_length.'
        )
    free = answers[0].posterior
    spans, description, changes = _changes(_persistent(job), queries[0], answers[0], free)
    boundaries, shape = changes, description.shape
    start_probability = np.array(free.probability[: len(job.y)])
    start_probability[list(queries[0].inputs.found)] = 1.0
    if description.support:
        # The odds of a change anywhere are those of the nearest one that was checked.
        places = [change.at for change in changes]
        start_probability *= np.interp(np.arange(len(job.y)), places, description.support)
        changes = tuple(change for change in changes if change.probability >= LEAST_CERTAINTY)
    if len(queries) > 1:
        spans, description, boundaries = _changes(job, queries[1], answers[1], free)
    count = answers[0 if queries[-1].blocks else -1].posterior.by_count
    return Fit(
        job=job,
        boundaries=boundaries,
        changes=changes,
        start_probability=start_probability,
        count_probability=np.array(count[: np.flatnonzero(count)[-1] + 1]),
        parameters=description.parameters,
        fitted=description.fitted,
        fit=fit_measures(description, spans),
        notes=job.notes,
        shape=shape,
    )


class _Dated(NamedTuple):
    """A change's date, its 90% interval, and the window in which any change counts as this one."""

    at: int
    earliest: int
    latest: int
    window: tuple[int, int]


def _date(query: Query, posterior: Posterior) -> list[_Dated]:
    """The changes of the best segmentation."""
    count, margin = int(posterior.regimes) - 1, query.inputs.min_length
    at = np.asarray(posterior.changes)[:count]
    far_before, earliest, median, latest, far_after = np.asarray(posterior.quantiles)[:, :count]
    # A date's median is nearer the truth than its likeliest value, where it is uncertain.
    if not query.blocks and (np.diff(median) >= (query.min_length or margin)).all():
        at = median
    earliest, latest = np.minimum(earliest, at), np.maximum(latest, at)
    # A window reaches a little past the date's far quantiles, but only halfway to a neighbour.
    edges = np.concatenate([[0], at, [len(query.inputs.y)]])
    first = np.minimum(np.maximum(far_before - margin, (edges[:-2] + at) // 2 + 1), earliest)
    last = np.maximum(np.minimum(far_after + margin, (at + edges[2:]) // 2), latest)
    table = np.stack([at, earliest, latest, first, last], axis=1).tolist()
    return [_Dated(a, b, c, (d, e)) for a, b, c, d, e in table]


def _redated(job: Job, dated: Sequence[_Dated], query: Query) -> Iterator[_Dated]:
    """Each change as the model itself dates it, between its neighbours."""
    first, shortest = 0, query.min_length or 1
    for own, end in zip(dated, [*(later.at for later in dated[1:]), len(job.y)], strict=False):
        if query.model.dating:
            dates = own.earliest, own.at, own.latest
            earliest, at, latest = query.model.dating(job, slice(first, end), dates)
            if first + shortest <= at <= end - shortest:
                own = own._replace(at=at, earliest=earliest, latest=latest)
        first = own.at
        yield own


def _changes(
    job: Job, query: Query, answered: Answer, free: Posterior
) -> tuple[Spans, Description, tuple[Change, ...]]:
    """The regimes and their changes. Unless their number is fixed, doubtful ones are left out."""
    posterior = answered.posterior
    sure = {own: _certainty(posterior, *own.window) for own in _date(query, posterior)}
    dated = [own for own in sure if query.blocks or sure[own] >= LEAST_CERTAINTY]
    if query.model.dating and not query.blocks:
        sure = dict(zip(_redated(job, dated, query), [sure[own] for own in dated], strict=True))
        dated = list(sure)
    found, near = () if query.blocks else query.inputs.found, query.inputs.min_length
    dated = [own for own in dated if all(abs(own.at - at) >= near for at in found)]
    certain = {_Dated(at, at, at, (at, at)): 1.0 for at in found}
    dated, sure = sorted([*dated, *certain]), sure | certain
    aside = query.inputs.aside
    extras = answered.extras if aside is None else (answered.extras, aside)

    def describe() -> tuple[Spans, Description]:
        spans = Spans(np.array([own.at for own in dated], dtype=np.int64), len(job.y))
        return spans, query.model.describe(job, spans, extras, int(posterior.candidate))

    spans, description = describe()
    if description.seasonal and not query.blocks:
        dated = [own for own in dated if own.at not in description.seasonal]
        spans, description = describe()
    support = description.support or [1.0] * len(dated)
    changes = tuple(
        Change(
            at=own.at,
            earliest=own.earliest,
            latest=own.latest,
            probability=share * (sure[own] if posterior is free else _certainty(free, *own.window)),
            interval_probability=share
            * (certain.get(own) or chance_within(free, own.earliest, own.latest)),
            **sizes,
        )
        for own, share, sizes in zip(dated, support, sizes_of(job, description), strict=True)
    )
    return spans, description, changes


def sizes_of(job: Job, description: Description) -> list[dict[str, Any]]:
    """For each change, the fields of `Change` that tell what moved and how far."""
    estimate = description.parameters["estimate"]
    left, right = description.sides or (estimate[:-1], estimate[1:])
    table = np.stack([estimate[:-1], estimate[1:], left, right], axis=1).tolist()
    moves = description.moves or [Move(model_for(job.options).aspect, *row[2:]) for row in table]
    names = ("before", "after", "left", "right", "move")
    return [
        dict(zip(names, (*row, move), strict=True)) for row, move in zip(table, moves, strict=True)
    ]


def chance_within(posterior: Posterior, first: int, last: int) -> float:
    """The probability of at least one change from `first` to `last`, inclusive.

    That is the expected number of changes there, less the expected number of whole regimes.
    """
    low, high = np.asarray(posterior.nodes).searchsorted([first, last + 1])
    regimes = _regimes(posterior, range(low, high), range(low + 1, high))
    return min(max(float(posterior.probability[first : last + 1].sum() - regimes), 0.0), 1.0)


def _certainty(posterior: Posterior, first: int, last: int) -> float:
    """The same, as 1 less the probability that one regime spans it all: more precise near 1."""
    low, high = np.asarray(posterior.nodes).searchsorted([first, last + 1])
    count, band = posterior.pairs.shape
    starts, ends = range(max(high - band, 0), low), range(high, min(low + band, count))
    return max(1 - _regimes(posterior, starts, ends), 0.0)


def _regimes(posterior: Posterior, starts: range, ends: range) -> float:
    """The expected number of regimes from any of the nodes `starts` to any of `ends`."""
    pairs = np.asarray(posterior.pairs[ends.start : ends.stop])
    count, band = posterior.pairs.shape
    if band == count:
        return float(pairs[:, starts.start : starts.stop].sum())
    spans = np.subtract.outer(ends, starts)
    return float(pairs[:, np.array(starts, int) % band].sum(where=(spans > 0) & (spans <= band)))
