"""Values that look like paths or URLs form a tree, whose branches are named like /docs/*."""

import re
from collections.abc import Sequence

DEEPEST = 3  # folders in a branch's name

_PATH = re.compile(r"((?:https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?)?(/[^?#]*)")


def are_paths(values: Sequence[object]) -> bool:
    """Whether most of a dimension's values are paths."""
    sample = values[:: len(values) // 200 + 1]
    return 2 * sum(bool(_PATH.match(str(value))) for value in sample) > len(sample)


def branches(value: object) -> list[str]:
    """The branches that hold a value, the widest first. A URL's first one is its host."""
    if not (found := _PATH.match(str(value))):
        return []
    host, folders = found[1] or "", found[2].split("/")[:-1][: DEEPEST + 1]
    depths = range(1 if host else 2, len(folders) + 1)
    return [f"{host}{'/'.join(folders[:depth])}/*" for depth in depths]
