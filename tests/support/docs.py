"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def page(name):
    """The text of a page under docs/."""
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    """The fenced examples in one language."""
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
