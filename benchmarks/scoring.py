"""Found changes against true ones."""

from typing import NamedTuple


class Share(NamedTuple):
    value: float
    count: int

    def __str__(self):
        return f"{self.value:.1%} of {self.count:,}"


class Score(NamedTuple):
    f1: float
    false_when_quiet: float  # for each series without a change

    @classmethod
    def of(cls, found, true, within):
        pairs = list(zip(found, true, strict=True))
        hits = sum(len(match(own, real, within)) for own, real in pairs)
        quiet = [len(own) for own, real in pairs if not real]
        return cls(2 * hits / sum(len(own) + len(real) for own, real in pairs), share(quiet).value)

    def __str__(self):
        return f"F1 {self.f1:.3f}, {self.false_when_quiet:.3f} false changes for each quiet series"


def share(outcomes):
    return Share(sum(outcomes) / max(len(outcomes), 1), len(outcomes))


def positions(result):
    return [change.at for change in result.changes]


def match(found, true, within):
    """{place in `found`: true date}, each used once, the nearest first."""
    matched = {}
    near = sorted((abs(at - date), place, date) for place, at in enumerate(found) for date in true)
    for distance, place, date in near:
        if distance <= within and place not in matched and date not in matched.values():
            matched[place] = date
    return matched
