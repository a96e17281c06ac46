"""How a tracked change of any kind began, for the messages and the report alike."""

from regimewatch.models.aspects import Move
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import incidents, wording
from regimewatch.tasks.present.subjects import Subject, inert


def headline_of(subject: Subject, change: Tracked) -> str:
    """Such as "Sessions on shop fell 25%"."""
    if change.kind != "change":
        return incidents.headline(subject.name, change)
    levels = change.level_before, change.level_after
    return wording.headline(_placed(subject, change), change.model, *levels, _move(change))


def sentence_of(subject: Subject, c: Tracked) -> str:
    """The same with its levels, its dates and its probability."""
    if c.kind != "change":
        return subject.agreed(incidents.sentence(subject.name, c, subject.unit))
    levels, dates = (c.level_before, c.level_after), (c.date, c.earliest, c.latest)
    return wording.sentence(
        _placed(subject, c),
        c.model,
        *levels,
        *dates,
        c.probability,
        _move(c),
        c.period,
        subject.unit,
    )


def _placed(subject: Subject, change: Tracked) -> str:
    """Only a change of level opens its sentence with the subject."""
    return subject.name if change.aspect in (None, "level") else subject.inside


def _move(c: Tracked) -> Move | None:
    return c.move and c.move._replace(regressor=c.regressor and inert(c.regressor))
